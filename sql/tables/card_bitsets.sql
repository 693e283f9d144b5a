-- One row per card played in a partition: which of its decks hold the card.
create table card_bitsets (
    format varchar not null,
    identity varchar not null,
    card varchar not null,
    -- A compressed row could only be read together with two thousand others.
    bits bit not null using compression uncompressed
);

comment on table card_bitsets is
    'One row per card played in a partition: which of its decks hold the card.';
comment on column card_bitsets.format is 'commander, cedh or duel.';
comment on column card_bitsets.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column card_bitsets.card is 'Full name of the card.';
comment on column card_bitsets.bits is
    'A bit for each row of bit_decks. In parquet, a blob padded with zeros at its end.';
