-- The strong pairs of the deck's colours that it holds whole, but for pairs of lands.
select card_a, card_b
from strong_pairs
where format = $format
    and identity = $identity
    and not is_land_pair
    and card_a in (select unnest($names))
    and card_b in (select unnest($names))
