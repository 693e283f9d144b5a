-- One row per source: how many of its decks were accepted and rejected, and their dates.
with accepted as (
    select
        source, count(*) as accepted, count(updated) as dated,
        min(updated) as first, max(updated) as last,
        list(distinct format order by format) as formats
    from decks
    group by source
),

rejected as (select source, count(*) as rejected from rejections group by source)

select source, accepted, rejected, dated, first, last, formats
from accepted
full join rejected using (source)
order by accepted desc nulls last, source
