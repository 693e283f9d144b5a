-- One row per frequent card of a partition, with its pairs. Read it through influence.
-- Only what takes counting is stored: a pair's keys follow from its place, and its lift from counts.
create table internal.frequent_cards (
    format varchar not null,
    identity varchar not null,
    card_id integer not null,
    decks integer not null,
    -- All the partition's decks.
    partition_decks integer not null,
    -- Decks that hold both it and each frequent card with a higher card_id, in that order.
    together integer[],
    influence double[]
);

create view internal.influence_ids as
with later as (
    select
        format,
        identity,
        card_id,
        decks,
        partition_decks,
        together,
        influence,
        list(card_id) over higher as other_ids,
        list(decks) over higher as other_decks
    from internal.frequent_cards
    window higher as (
        partition by format, identity
        order by card_id rows between 1 following and unbounded following
    )
),

pairs as (
    select
        format,
        identity,
        card_id as card_a_id,
        unnest(other_ids) as card_b_id,
        unnest(together) as together,
        unnest(influence) as influence,
        decks::double * unnest(other_decks) as product,
        partition_decks
    from later
)

select
    format,
    identity,
    card_a_id,
    card_b_id,
    together,
    influence,
    together::double * partition_decks / product as lift
from pairs;
