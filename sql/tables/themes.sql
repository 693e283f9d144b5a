-- One row per theme: a group of cards that decks take together across commanders.
create table themes (
    theme varchar not null,
    share double not null,
    stability double not null
);

comment on table themes is
    'One row per theme: a group of cards that decks take together across commanders.';
comment on column themes.theme is 'Its name, such as Aristocrats.';
comment on column themes.share is
    'Its part of casual Commander: the mean of commander_themes.share, weighted by decks.';
comment on column themes.stability is
    'The mean cosine between it and the theme most like it in each of four halves of the commanders.';
