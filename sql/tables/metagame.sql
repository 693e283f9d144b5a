-- One row per entry, and per deck that names no event: what commanders' shares are counted on.
create table metagame (
    format varchar not null,
    commander varchar not null,
    source varchar not null,
    source_id varchar not null,
    deck_id integer not null,
    event_id integer,
    played date
);

comment on table metagame is
    'One row per entry, and per deck that names no event: what commanders'' shares are counted on.';
comment on column metagame.format is 'commander, cedh or duel.';
comment on column metagame.commander is 'As in decks.';
comment on column metagame.source is 'The site or corpus that the deck came from.';
comment on column metagame.source_id is
    'Its id there. With source, the key that lasts from build to build.';
comment on column metagame.deck_id is 'The accepted deck with this list.';
comment on column metagame.event_id is 'The event, as in events; null for a deck that names none.';
comment on column metagame.played is 'The event''s date, or else the deck''s.';
