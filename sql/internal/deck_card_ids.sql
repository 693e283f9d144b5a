-- One row per card in a deck. Read it through deck_cards.
create table internal.deck_card_ids (
    deck_id integer not null,
    card_id integer not null,
    quantity smallint,
    is_commander boolean not null
);

comment on table internal.deck_card_ids is
    'One row per card in a deck. Read it through deck_cards.';
comment on column internal.deck_card_ids.deck_id is 'The deck, as in decks.';
comment on column internal.deck_card_ids.card_id is 'The card, as in cards.';
comment on column internal.deck_card_ids.quantity is 'Copies; null where the source records none.';
comment on column internal.deck_card_ids.is_commander is 'Whether it leads the deck.';
