-- One row per commander and other commander that it has met in matches.
create table matchups (
    format varchar not null,
    commander varchar not null,
    opponent varchar not null,
    wins integer not null,
    losses integer not null,
    draws integer not null,
    win_rate double not null,
    win_rate_low double not null,
    win_rate_high double not null,
    events integer not null,
    first_played date,
    last_played date
);

comment on table matchups is
    'One row per commander and other commander that it has met in matches.';
comment on column matchups.format is 'commander, cedh or duel.';
comment on column matchups.commander is 'As in decks.';
comment on column matchups.opponent is 'The other side''s commander. Mirror matches are left out.';
comment on column matchups.wins is 'Matches that the commander won.';
comment on column matchups.losses is 'Matches that it lost.';
comment on column matchups.draws is 'Matches that were drawn.';
comment on column matchups.win_rate is 'wins / (wins + losses + draws).';
comment on column matchups.win_rate_low is 'Lower end of its 95% interval.';
comment on column matchups.win_rate_high is 'Upper end of that interval.';
comment on column matchups.events is 'Events in which the two met.';
comment on column matchups.first_played is 'Date of the first of them.';
comment on column matchups.last_played is 'Date of the last.';
