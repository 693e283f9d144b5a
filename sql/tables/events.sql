-- One row per tournament, however many sources report it.
create table events (
    event_id integer not null,
    format varchar not null,
    name varchar,
    played date,
    size integer,
    entries integer not null,
    is_complete boolean not null,
    is_league boolean not null,
    sources varchar[] not null
);

comment on table events is 'One row per tournament, however many sources report it.';
comment on column events.event_id is 'Number of the event within this build, from 0.';
comment on column events.format is 'commander, cedh or duel.';
comment on column events.name is 'As its best source gives it.';
comment on column events.played is 'Its date in that source.';
comment on column events.size is 'Players, where a source says.';
comment on column events.entries is 'Its rows in tournament_results.';
comment on column events.is_complete is
    'Whether a source lists every player''s deck. Only then do its results count.';
comment on column events.is_league is
    'Whether it is one day''s undefeated lists of a league, which have no places.';
comment on column events.sources is 'The sources that report it, the best first.';
