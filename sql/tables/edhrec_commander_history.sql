-- One row per commander or pair and issue of EDHREC's counts.
create table edhrec_commander_history (
    commander varchar not null,
    day date not null,
    decks integer not null
);

comment on table edhrec_commander_history is
    'One row per commander or pair and issue of EDHREC''s counts.';
comment on column edhrec_commander_history.commander is 'As in edhrec_commanders.';
comment on column edhrec_commander_history.day is 'The date of the issue.';
comment on column edhrec_commander_history.decks is 'The decks that it led in that issue.';
