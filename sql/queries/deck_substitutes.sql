-- One row per card of the deck and one of its closest substitutes.
select card, other
from similar_cards
where format = $format and card in (select unnest($names)) and rank <= 10
