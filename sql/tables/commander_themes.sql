-- One row per commander or pair and theme that its average deck follows.
create table commander_themes (
    commander varchar not null,
    identity varchar not null,
    theme varchar not null,
    share double not null,
    cards double not null,
    decks integer not null
);

comment on table commander_themes is
    'One row per commander or pair and theme that its average deck follows.';
comment on column commander_themes.commander is 'As in decks.';
comment on column commander_themes.identity is 'Its colour identity.';
comment on column commander_themes.theme is 'As in themes.';
comment on column commander_themes.share is
    'The theme''s part of the commander''s themes, which add up to 1.';
comment on column commander_themes.cards is
    'The mean number of spells that its decks play for the theme.';
comment on column commander_themes.decks is
    'The commander''s casual decks, on EDHREC and stored. In a corpus with few of those, its decks of any format.';
