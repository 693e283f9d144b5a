-- How likely is a casual deck of each colour identity to see cheap ramp in its first nine cards?
-- One row per identity with 20 or more decks that have quantities.
with ramp as (
    select
        deck_id,
        count(*) filter (list_contains(roles, 'ramp') and mana_value <= 2)::integer as copies
    from deck_cards
    join cards on cards.name = card
    where not is_commander and deck_id in (select deck_id from decks where format = 'commander')
    group by deck_id
)

select
    identity,
    count(*) as decks,
    round(avg(copies), 1) as cheap_ramp,
    round(avg(1 - hypergeom(0, library_size, copies, 9)), 3) as chance
from ramp
join deck_odds using (deck_id)
join decks using (deck_id)
group by identity
having count(*) >= 20
order by chance desc, identity;
