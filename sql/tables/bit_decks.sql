-- One row per bit of a partition's card_bitsets: the deck that it stands for.
create table bit_decks (
    format varchar not null,
    identity varchar not null,
    position integer not null,
    deck_id integer not null
);

comment on table bit_decks is
    'One row per bit of a partition''s card_bitsets: the deck that it stands for.';
comment on column bit_decks.format is 'commander, cedh or duel.';
comment on column bit_decks.identity is 'Colour identity of the decks, in WUBRG order; C for none.';
comment on column bit_decks.position is
    'Position of the bit, from 0 at the left, as get_bit counts.';
comment on column bit_decks.deck_id is 'The deck, as in decks.';
