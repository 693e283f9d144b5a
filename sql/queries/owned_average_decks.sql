-- One row per commander: the part of its average deck, basic lands aside, that a collection holds.
with collection as (
    select unnest($cards::varchar[]) as card, unnest($copies::integer[]) as copies
)

select
    commander,
    sum(least(quantity, coalesce(copies, 0)))::integer as owned,
    sum(quantity)::integer as needed,
    owned / needed as owned_share
from average_decks
left join collection using (card)
where format = $format and type != 'Basic land'
group by commander
