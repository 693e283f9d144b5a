-- One row per commander: its share of the metagame's last three months against the three before.
create table commander_trends (
    format varchar not null,
    commander varchar not null,
    earlier_since date not null,
    since date not null,
    until date not null,
    earlier_entries integer not null,
    recent_entries integer not null,
    earlier_share double not null,
    recent_share double not null,
    change double not null,
    change_low double not null,
    change_high double not null,
    sure_change double not null,
    direction varchar not null,
    is_banned boolean not null
);

comment on table commander_trends is
    'One row per commander: its share of the metagame''s last three months against the three before.';
comment on column commander_trends.format is 'commander, cedh or duel.';
comment on column commander_trends.commander is 'As in decks.';
comment on column commander_trends.earlier_since is 'First day of the earlier period.';
comment on column commander_trends.since is
    'First day of the recent period. With under six months, each period has half of them.';
comment on column commander_trends.until is 'Last day of the recent period.';
comment on column commander_trends.earlier_entries is 'Its rows in metagame in the earlier period.';
comment on column commander_trends.recent_entries is 'The same in the recent period.';
comment on column commander_trends.earlier_share is
    'Their share of the format''s rows in the earlier period.';
comment on column commander_trends.recent_share is 'The same in the recent period.';
comment on column commander_trends.change is 'recent_share - earlier_share.';
comment on column commander_trends.change_low is 'Lower end of the 99% interval of change.';
comment on column commander_trends.change_high is 'Upper end of that interval.';
comment on column commander_trends.sure_change is
    'The value nearest 0 in the 99% interval of change. Rank by this.';
comment on column commander_trends.direction is
    'rising, falling or steady: the sign of sure_change.';
comment on column commander_trends.is_banned is
    'Whether it may not lead a deck of this format today.';
