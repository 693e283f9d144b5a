-- One row per card played in a partition.
create table popularity (
    format varchar not null,
    identity varchar not null,
    card varchar not null,
    decks integer not null,
    share double not null
);

comment on table popularity is 'One row per card played in a partition.';
comment on column popularity.format is 'commander, cedh or duel.';
comment on column popularity.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column popularity.card is 'Full name of the card.';
comment on column popularity.decks is 'Decks that hold it, as commander or not.';
comment on column popularity.share is 'Their share of the partition''s decks.';
