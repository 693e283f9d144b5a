-- One row per bit of a partition's deck_bitsets: the card that it stands for.
create table bit_cards (
    format varchar not null,
    identity varchar not null,
    position integer not null,
    card varchar not null
);

comment on table bit_cards is
    'One row per bit of a partition''s deck_bitsets: the card that it stands for.';
comment on column bit_cards.format is 'commander, cedh or duel.';
comment on column bit_cards.identity is 'Colour identity of the decks, in WUBRG order; C for none.';
comment on column bit_cards.position is
    'Position of the bit, from 0 at the left, as get_bit counts.';
comment on column bit_cards.card is 'Full name of the card.';
