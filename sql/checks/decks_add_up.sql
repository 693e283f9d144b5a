-- One row if the stored decks are not exactly those in decks and rejections together.
with counts as (
    select
        (select raw_decks from internal.build) as stored,
        (select count(*) from decks) as accepted,
        (select count(*) from rejections) as rejected,
        (select sum(decks) from partitions) as partitioned
)

select stored, accepted, rejected, partitioned
from counts
where stored <> accepted + rejected or partitioned <> accepted
