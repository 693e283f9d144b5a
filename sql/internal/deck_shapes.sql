-- One row per deck with quantities: what its row of deck_odds depends on.
create table internal.deck_shapes (
    deck_id integer not null,
    library_size integer not null,
    lands integer not null,
    commander_mana_value integer not null,
    commander_turn integer not null,
    is_duel boolean not null
);

comment on table internal.deck_shapes is
    'One row per deck with quantities: what its row of deck_odds depends on.';
comment on column internal.deck_shapes.deck_id is 'The deck, as in decks.';
comment on column internal.deck_shapes.library_size is 'As in deck_odds.';
comment on column internal.deck_shapes.lands is 'As in deck_odds.';
comment on column internal.deck_shapes.commander_mana_value is 'As in deck_odds.';
comment on column internal.deck_shapes.commander_turn is 'The earliest cards.turn of its commanders.';
comment on column internal.deck_shapes.is_duel is 'Whether its format is duel.';
