-- Who plays one half of casual Commander's strongest pair without the other?
-- One row per commander, for the ten with most such decks.
with pair as (
    select card_a, card_b
    from strong_pairs
    where format = 'commander' and not is_land_pair
    order by strength desc, card_a, card_b
    limit 1
)

select commander, card_a as plays, card_b as lacks, count(*) as decks
from decks_with((select [card_a] from pair), without := (select [card_b] from pair))
join decks using (deck_id, format)
cross join pair
where format = 'commander'
group by commander, card_a, card_b
order by decks desc, commander
limit 10;
