-- One row per commander and month in which it was played: its part of that month's metagame.
create table commander_history (
    format varchar not null,
    commander varchar not null,
    month date not null,
    entries integer not null,
    share double not null,
    share_low double not null,
    share_high double not null
);

comment on table commander_history is
    'One row per commander and month in which it was played: its part of that month''s metagame.';
comment on column commander_history.format is 'commander, cedh or duel.';
comment on column commander_history.commander is 'As in decks.';
comment on column commander_history.month is 'First day of the month.';
comment on column commander_history.entries is 'Its rows in metagame.';
comment on column commander_history.share is 'Their share of the format''s rows in that month.';
comment on column commander_history.share_low is 'Lower end of its 95% interval.';
comment on column commander_history.share_high is 'Upper end of that interval.';
