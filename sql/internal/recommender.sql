-- One row per part of the fitted model that scores cards for a deck.
create table internal.recommender (
    part varchar not null,
    -- commander, cedh or duel. Null if all share it.
    format varchar,
    content blob not null using compression uncompressed
);
