-- One row per deck that follows one of its commander's builds.
create table deck_builds (
    deck_id integer not null,
    build integer not null
);

comment on table deck_builds is 'One row per deck that follows one of its commander''s builds.';
comment on column deck_builds.deck_id is 'The deck, as in decks.';
comment on column deck_builds.build is
    'The build, as in commander_builds for the deck''s format and commander.';
