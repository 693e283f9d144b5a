-- One row per commander with tournament entries: how it fared where the whole field is known.
create table commander_results (
    format varchar not null,
    commander varchar not null,
    entries integer not null,
    wins integer,
    losses integer,
    draws integer,
    win_rate double,
    win_rate_low double,
    win_rate_high double,
    format_win_rate double,
    placed integer,
    top_quarter_rate double,
    top_quarter_low double,
    top_quarter_high double,
    format_top_quarter_rate double,
    shrunk_win_rate double,
    shrunk_top_quarter_rate double,
    is_banned boolean not null,
    events integer not null,
    first_played date,
    last_played date
);

comment on table commander_results is
    'One row per commander with tournament entries: how it fared where the whole field is known.';
comment on column commander_results.format is 'commander, cedh or duel.';
comment on column commander_results.commander is 'As in decks.';
comment on column commander_results.entries is
    'Its rows in tournament_results, whether their results count or not.';
comment on column commander_results.wins is
    'Matches won by the entries whose matches count; null if there are none.';
comment on column commander_results.losses is 'Matches that they lost.';
comment on column commander_results.draws is 'Matches that they drew.';
comment on column commander_results.win_rate is 'wins / (wins + losses + draws).';
comment on column commander_results.win_rate_low is 'Lower end of its 95% interval.';
comment on column commander_results.win_rate_high is 'Upper end of that interval.';
comment on column commander_results.format_win_rate is 'The same rate for all commanders together.';
comment on column commander_results.placed is 'Entries whose place counts; null if there are none.';
comment on column commander_results.top_quarter_rate is
    'The share of those that finished in the top quarter of their event.';
comment on column commander_results.top_quarter_low is 'Lower end of its 95% interval.';
comment on column commander_results.top_quarter_high is 'Upper end of that interval.';
comment on column commander_results.format_top_quarter_rate is
    'The same rate for all commanders together: a quarter, but for rejected lists.';
comment on column commander_results.shrunk_win_rate is
    'win_rate, drawn towards the format''s as far as its sample is small. Rank by this.';
comment on column commander_results.shrunk_top_quarter_rate is
    'The same for top_quarter_rate. Rank by this.';
comment on column commander_results.events is 'The events at which its results count.';
comment on column commander_results.first_played is 'Date of the first of them.';
comment on column commander_results.last_played is 'Date of the last of them.';
comment on column commander_results.is_banned is
    'Whether it may not lead a deck of this format today.';
