-- One row per frequent card of a partition, with its pairs. Read it through influence.
-- Only what takes counting is stored: a pair's keys follow from its place, and its lift from counts.
create table internal.frequent_cards (
    format varchar not null,
    identity varchar not null,
    card_id integer not null,
    decks integer not null,
    partition_decks integer not null,
    together integer[],
    influence double[]
);

comment on table internal.frequent_cards is
    'One row per frequent card of a partition, with its pairs. Read it through influence.';
comment on column internal.frequent_cards.format is 'commander, cedh or duel.';
comment on column internal.frequent_cards.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column internal.frequent_cards.card_id is 'The card, as in cards.';
comment on column internal.frequent_cards.decks is 'Decks that hold it.';
comment on column internal.frequent_cards.partition_decks is 'All the partition''s decks.';
comment on column internal.frequent_cards.together is
    'Decks that hold both it and each frequent card with a higher card_id, in that order.';
comment on column internal.frequent_cards.influence is 'Its influence with each of those.';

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

comment on view internal.influence_ids is
    'One row per pair of frequent cards. Read it through influence.';
comment on column internal.influence_ids.format is 'commander, cedh or duel.';
comment on column internal.influence_ids.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column internal.influence_ids.card_a_id is 'The lower card_id.';
comment on column internal.influence_ids.card_b_id is 'The higher card_id.';
comment on column internal.influence_ids.together is 'Decks that hold both.';
comment on column internal.influence_ids.influence is
    'How much more often the two meet than their shared neighbours predict; 0 if they never meet.';
comment on column internal.influence_ids.lift is 'P(both) / (P(card_a) * P(card_b)).';
