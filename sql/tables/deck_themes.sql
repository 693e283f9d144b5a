-- One row per deck and theme that it follows.
create table deck_themes (
    deck_id integer not null,
    theme varchar not null,
    share double not null,
    cards integer not null
);

comment on table deck_themes is 'One row per deck and theme that it follows.';
comment on column deck_themes.deck_id is 'As in decks.';
comment on column deck_themes.theme is 'As in themes.';
comment on column deck_themes.share is
    'The theme''s part of the deck''s themes, which add up to 1.';
comment on column deck_themes.cards is
    'The deck''s spells that count for the theme. None counts for two.';
