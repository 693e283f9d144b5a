-- One row per card in a commander's average deck: its likeliest legal cards of each type.
create table average_decks (
    format varchar not null,
    commander varchar not null,
    card varchar not null,
    quantity integer not null,
    type varchar not null,
    rests_on varchar not null
);

comment on table average_decks is
    'One row per card in a commander''s average deck: its likeliest legal cards of each type.';
comment on column average_decks.format is 'commander, cedh or duel.';
comment on column average_decks.commander is 'As in decks.';
comment on column average_decks.card is 'Full name of the card.';
comment on column average_decks.quantity is 'Copies. They add up to 100.';
comment on column average_decks.type is
    'Commander, Creature, Planeswalker, Instant, Sorcery, Artifact, Enchantment, Other, Land or Basic land.';
comment on column average_decks.rests_on is
    'decks, or edhrec where the corpus has few decks of a commander that EDHREC''s counts know.';
