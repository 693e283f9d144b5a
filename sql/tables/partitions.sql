-- One row per format and colour identity, empty ones included.
create table partitions (
    format varchar not null,
    identity varchar not null,
    name varchar not null,
    decks integer not null,
    edhrec_decks integer not null,
    commanders integer not null,
    cards integer not null,
    caution varchar
);

comment on table partitions is 'One row per format and colour identity, empty ones included.';
comment on column partitions.format is 'commander, cedh or duel.';
comment on column partitions.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column partitions.name is 'What players call the identity, such as Dimir.';
comment on column partitions.decks is 'Accepted decks.';
comment on column partitions.edhrec_decks is
    'The decks behind EDHREC''s counts for these colours; 0 outside casual Commander.';
comment on column partitions.commanders is 'Distinct commanders and pairs.';
comment on column partitions.cards is 'Distinct cards played.';
comment on column partitions.caution is
    'Why its pairs deserve doubt: too few decks, or too few commanders.';
