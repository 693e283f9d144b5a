-- The days of $table that a chart shows, oldest first. The time from its first day to its last is cut
-- into at most $points equal periods. Each `day` is given with the last day of its period, `shown`.
with days as (select distinct day from query_table($table)),

periods as (
    select
        day,
        (max(day) over () - day) // ((max(day) over () - min(day) over ()) // $points + 1) as period
    from days
)

select day, max(day) over (partition by period) as shown
from periods
order by day
