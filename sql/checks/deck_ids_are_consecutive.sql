-- One row per partition whose deck ids do not rise by one with each bit, as decks_with assumes.
select format, identity
from bit_decks
group by format, identity
having min(deck_id - position) <> max(deck_id - position) or min(position) <> 0
