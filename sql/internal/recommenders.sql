-- One row per format: the fitted model that scores cards for a deck.
create table internal.recommenders (
    format varchar not null,
    arrays blob not null
);

comment on table internal.recommenders is
    'One row per format: the fitted model that scores cards for a deck.';
comment on column internal.recommenders.format is 'commander, cedh or duel.';
comment on column internal.recommenders.arrays is 'The model''s named arrays, as a NumPy .npz file.';
