-- Has each format become more or less diverse? One row per format and year with 50 entries or more.
-- effective_commanders is the number of equally played commanders with which two entries would share
-- a commander as often as they did. Unlike a plain count, it does not grow with the sample.
with yearly as (
    select format, year(played) as year, commander, count(*) as own_entries
    from metagame
    where played is not null
    group by format, year, commander
)

select
    format,
    year,
    sum(own_entries) as entries,
    count(*) as commanders,
    round(entries * (entries - 1) / nullif(sum(own_entries * (own_entries - 1)), 0), 1)
        as effective_commanders,
    first(commander order by own_entries desc, commander) as leader,
    max(own_entries) / entries as leader_share
from yearly
group by format, year
having entries >= 50
order by format, year;
