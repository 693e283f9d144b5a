-- One row per pair of cards whose strength is above 1, in stored decks and counts together.
create table strong_pairs (
    format varchar not null,
    identity varchar not null,
    card_a varchar not null,
    card_b varchar not null,
    together integer not null,
    influence double not null,
    lift double not null,
    strength double not null,
    is_land_pair boolean not null,
    in_graph boolean not null,
    rests_on varchar not null
);

comment on table strong_pairs is
    'One row per pair of cards whose strength is above 1, in stored decks and counts together.';
comment on column strong_pairs.format is 'commander, cedh or duel.';
comment on column strong_pairs.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column strong_pairs.card_a is 'The card whose name sorts first.';
comment on column strong_pairs.card_b is 'The other card.';
comment on column strong_pairs.together is 'Stored decks that hold both.';
comment on column strong_pairs.influence is
    'How much more often the two meet than their shared neighbours predict, in the weighted evidence.';
comment on column strong_pairs.lift is 'P(both) / (P(card_a) * P(card_b)), in the same.';
comment on column strong_pairs.strength is
    'Influence less two standard errors, and less what dates and precons explain.';
comment on column strong_pairs.is_land_pair is 'Whether both are lands.';
comment on column strong_pairs.in_graph is
    'Whether it is an edge of the synergy graph: among the five strongest of both cards, with a lift of 2.5 or more.';
comment on column strong_pairs.rests_on is
    'The evidence that has the pair: decks (stored ones), edhrec (its counts) or both.';
