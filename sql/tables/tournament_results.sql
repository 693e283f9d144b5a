-- One row per tournament entry of an accepted deck, entries of its duplicates included.
create table tournament_results (
    source varchar not null,
    source_id varchar not null,
    deck_id integer not null,
    played date,
    event varchar,
    event_size integer,
    standing integer,
    wins integer,
    losses integer,
    draws integer
);

comment on table tournament_results is
    'One row per tournament entry of an accepted deck, entries of its duplicates included.';
comment on column tournament_results.source is 'The site or corpus that the deck came from.';
comment on column tournament_results.source_id is
    'Its id there. With source, the key that lasts from build to build.';
comment on column tournament_results.deck_id is 'The accepted deck with this list.';
comment on column tournament_results.played is 'Date of the tournament.';
comment on column tournament_results.event is 'Name of the tournament, where the source gives one.';
comment on column tournament_results.event_size is 'Players in the tournament.';
comment on column tournament_results.standing is 'Final place; 1 is the winner.';
comment on column tournament_results.wins is 'Matches won.';
comment on column tournament_results.losses is 'Matches lost.';
comment on column tournament_results.draws is 'Matches drawn.';
