-- One row per spelling that leads to a card.
create table internal.card_names (
    key varchar not null,
    card_id integer not null
);

comment on table internal.card_names is 'One row per spelling that leads to a card.';
comment on column internal.card_names.key is
    'A name without case, accents, spaces and punctuation; or an exact name.';
comment on column internal.card_names.card_id is 'The card, as in cards.';
