-- The entries of $commander, or of every commander if that is null, in each of the format's last
-- $limit months, starting with the first month in which it was played.
with months as (
    select month, sum(entries)::integer as all_entries
    from commander_history
    where format = $format
    group by month
    -- A month that the sources barely cover would tower over the others by chance.
    qualify all_entries >= $least_part * median(all_entries) over ()
    order by month desc
    limit $limit
),

played as (
    from commander_history
    where format = $format and ($commander is null or commander = $commander)
        and month in (select month from months)
),

starts as (select commander, min(month) as first_month from played group by commander)

select commander, month, coalesce(entries, 0) as entries, all_entries
from starts
join months on month >= first_month
left join played using (commander, month)
order by commander, month
