-- One row per deck: which of its partition's cards it holds.
create table deck_bitsets (
    format varchar not null,
    identity varchar not null,
    deck_id integer not null,
    bits bit not null using compression zstd
);

comment on table deck_bitsets is 'One row per deck: which of its partition''s cards it holds.';
comment on column deck_bitsets.format is 'commander, cedh or duel.';
comment on column deck_bitsets.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column deck_bitsets.deck_id is 'The deck, as in decks.';
comment on column deck_bitsets.bits is
    'A bit for each row of bit_cards. In parquet, a blob padded with zeros at its end.';
