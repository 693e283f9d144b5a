-- How many of each source's decks were left out, and mostly why?
-- One row per source.
with stored as (
    select source, null as reason from decks
    union all
    select source, reason from rejections
),

reasons as (
    select source, reason, count(*) as decks
    from stored
    group by source, reason
)

select
    source,
    sum(decks)::integer as stored,
    coalesce(sum(decks) filter (reason is not null), 0) / sum(decks) as share_left_out,
    first(reason order by decks desc, reason) filter (reason is not null) as main_reason
from reasons
group by source
order by share_left_out desc, source;
