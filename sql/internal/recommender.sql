-- One row per part of the fitted model that scores cards for a deck.
create table internal.recommender (
    part varchar not null,
    format varchar,
    content blob not null using compression uncompressed
);

comment on table internal.recommender is
    'One row per part of the fitted model that scores cards for a deck.';
comment on column internal.recommender.part is 'facts, profiles, trees, decks or popularity.';
comment on column internal.recommender.format is 'commander, cedh or duel. Null if all share it.';
comment on column internal.recommender.content is 'MessagePack, with arrays as NumPy .npy files.';
