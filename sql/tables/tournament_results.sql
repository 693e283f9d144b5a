-- One row per entry: a player's accepted list at an event, however many sources report it.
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
    draws integer,
    event_id integer not null,
    last_standing integer,
    top_quarter double,
    matches integer,
    swiss_rank integer
);

comment on table tournament_results is
    'One row per entry: a player''s accepted list at an event, however many sources report it.';
comment on column tournament_results.source is 'The best of the entry''s sources.';
comment on column tournament_results.source_id is
    'Its id there. With source, the key that lasts from build to build.';
comment on column tournament_results.deck_id is 'The accepted deck with this list.';
comment on column tournament_results.played is 'Date of the event.';
comment on column tournament_results.event is 'Name of the event, where the source gives one.';
comment on column tournament_results.event_size is 'Players in the event.';
comment on column tournament_results.standing is
    'Final place, or the first of a shared range; 1 is the winner. Null in a league.';
comment on column tournament_results.wins is 'Matches won.';
comment on column tournament_results.losses is
    'Matches lost; null where the source''s are not real.';
comment on column tournament_results.draws is 'Matches drawn.';
comment on column tournament_results.event_id is 'The event, as in events.';
comment on column tournament_results.last_standing is
    'The last place of the range that standing opens: 8 for 5th to 8th.';
comment on column tournament_results.top_quarter is
    'The part of its places in the top quarter, 0 to 1; null unless all the field''s are known.';
comment on column tournament_results.matches is
    'wins + losses + draws; null unless all the field''s records are known and add up.';
comment on column tournament_results.swiss_rank is
    'Place after the Swiss rounds, before any play-off; null where the source gives none.';
