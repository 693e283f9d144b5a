-- One row per distinct build of a commander with 30 or more decks, near-precons aside.
create table commander_builds (
    format varchar not null,
    commander varchar not null,
    build integer not null,
    name varchar not null,
    decks integer not null,
    share double not null,
    cards varchar[] not null
);

comment on table commander_builds is
    'One row per distinct build of a commander with 30 or more decks, near-precons aside.';
comment on column commander_builds.format is 'commander, cedh or duel.';
comment on column commander_builds.commander is 'As in decks.';
comment on column commander_builds.build is 'Its number, from 1 for the most played.';
comment on column commander_builds.name is 'Its theme, or else its most telling cards.';
comment on column commander_builds.decks is
    'Decks that play half or more of its cards, and no larger part of another build''s.';
comment on column commander_builds.share is
    'Their share of the commander''s decks, near-precons aside.';
comment on column commander_builds.cards is
    'The core of a community of cards that are played together, most telling first.';
