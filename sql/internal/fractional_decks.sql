-- One row per commander of EDHREC's counts and identity that it is played in: its rates as a deck.
create table internal.fractional_decks (
    identity varchar not null,
    commander varchar not null,
    commander_ids integer[] not null,
    decks integer not null,
    as_of date,
    card_ids integer[] not null,
    rates float[] not null
);

comment on table internal.fractional_decks is
    'One row per commander of EDHREC''s counts and identity that it is played in: its rates as a deck.';
comment on column internal.fractional_decks.identity is 'Colour identity of its decks.';
comment on column internal.fractional_decks.commander is
    'The most played commander or pair that the row stands for.';
comment on column internal.fractional_decks.commander_ids is 'The cards of that commander or pair.';
comment on column internal.fractional_decks.decks is 'The decks on EDHREC that the row stands for.';
comment on column internal.fractional_decks.as_of is 'The release date of the newest counted card.';
comment on column internal.fractional_decks.card_ids is 'Its most played cards, basic lands aside.';
comment on column internal.fractional_decks.rates is 'The estimated inclusion of each of those.';
