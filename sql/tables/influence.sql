-- One row per pair of frequent cards: those in at least 5% of a partition's decks, and in five.
create view influence as
select
    pairs.format,
    pairs.identity,
    first_card.name as card_a,
    second_card.name as card_b,
    pairs.together,
    pairs.influence,
    pairs.lift
from internal.influence_ids as pairs
join cards as first_card on first_card.card_id = pairs.card_a_id
join cards as second_card on second_card.card_id = pairs.card_b_id;

comment on view influence is
    'One row per pair of frequent cards: those in at least 5% of a partition''s decks, and in five.';
comment on column influence.format is 'commander, cedh or duel.';
comment on column influence.identity is 'Colour identity of the decks, in WUBRG order; C for none.';
comment on column influence.card_a is 'The card whose name sorts first.';
comment on column influence.card_b is 'The other card.';
comment on column influence.together is 'Decks that hold both.';
comment on column influence.influence is
    'How much more often the two meet than their shared neighbours predict; 0 if they never meet.';
comment on column influence.lift is 'P(both) / (P(card_a) * P(card_b)).';
