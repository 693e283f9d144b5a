-- One row per combo and card that it names.
create table combo_cards (
    combo_id varchar not null,
    card varchar not null,
    quantity integer not null,
    must_be_commander boolean not null
);

comment on table combo_cards is 'One row per combo and card that it names.';
comment on column combo_cards.combo_id is 'As in combos.';
comment on column combo_cards.card is 'Full name of the card.';
comment on column combo_cards.quantity is 'The copies that it takes.';
comment on column combo_cards.must_be_commander is 'Whether the card has to be the commander.';
