-- One row per side of a match between two entries, however many sources report it.
create table matches (
    event_id integer not null,
    round varchar not null,
    deck_id integer not null,
    opponent_deck_id integer not null,
    result varchar not null,
    games_won integer,
    games_lost integer,
    round_number integer not null,
    source varchar not null,
    source_id varchar not null,
    opponent_source varchar not null,
    opponent_source_id varchar not null
);

comment on table matches is
    'One row per side of a match between two entries, however many sources report it.';
comment on column matches.event_id is 'The event, as in events.';
comment on column matches.round is 'The round''s name in the source, such as Quarterfinals.';
comment on column matches.deck_id is 'The accepted deck with this side''s list.';
comment on column matches.opponent_deck_id is 'The same for the other side.';
comment on column matches.result is 'win, loss or draw, for this side.';
comment on column matches.games_won is 'Games that this side won; null if there is no score.';
comment on column matches.games_lost is 'Games that it lost.';
comment on column matches.round_number is
    'The round''s position among those that the source lists, from 1.';
comment on column matches.source is 'With source_id, this side''s entry in tournament_results.';
comment on column matches.source_id is 'Its id in that source.';
comment on column matches.opponent_source is 'With opponent_source_id, the other side''s entry.';
comment on column matches.opponent_source_id is 'Its id in that source.';
