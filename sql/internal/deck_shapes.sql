-- One row per deck with quantities: what its row of deck_odds depends on.
create table internal.deck_shapes (
    deck_id integer not null,
    library_size integer not null,
    lands integer not null,
    commander_mana_value integer not null,
    -- The earliest cards.turn of its commanders.
    commander_turn integer not null,
    is_duel boolean not null
);
