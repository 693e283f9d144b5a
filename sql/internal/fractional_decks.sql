-- One row per commander of EDHREC's counts and identity that it is played in: its rates as a deck.
create table internal.fractional_decks (
    identity varchar not null,
    -- The most played commander or pair that the row stands for.
    commander varchar not null,
    commander_ids integer[] not null,
    decks integer not null,
    -- The release date of the newest counted card.
    as_of date,
    -- Its most played cards, basic lands aside.
    card_ids integer[] not null,
    -- The estimated inclusion of each of those.
    rates float[] not null
);
