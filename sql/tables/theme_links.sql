-- One row per pair of themes that the same decks follow: an edge of the map of themes.
create table theme_links (
    theme_a varchar not null,
    theme_b varchar not null,
    correlation double not null
);

comment on table theme_links is
    'One row per pair of themes that the same decks follow: an edge of the map of themes.';
comment on column theme_links.theme_a is 'The theme whose name sorts first.';
comment on column theme_links.theme_b is 'The other theme.';
comment on column theme_links.correlation is
    'The correlation, across decks and counts, of the weight that they hold of each theme.';
