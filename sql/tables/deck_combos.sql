-- One row per known combo that a deck holds whole.
create table deck_combos (
    deck_id integer not null,
    combo_id varchar not null
);

comment on table deck_combos is
    'One row per known combo that a deck holds whole: its cards, commander and templates, and no prerequisite that the list rules out.';
comment on column deck_combos.deck_id is 'The deck, as in decks.';
comment on column deck_combos.combo_id is 'The combo, as in combos.';
