-- One row per card and issue of EDHREC's counts: edhrec_card_history, in less room.
create table internal.edhrec_card_totals (
    card_id integer not null,
    day date not null,
    decks bigint not null,
    allowed_decks bigint not null
);

comment on table internal.edhrec_card_totals is 'One row per card and issue of EDHREC''s counts.';
comment on column internal.edhrec_card_totals.card_id is 'The card, as in cards.';
comment on column internal.edhrec_card_totals.day is 'The date of the issue.';
comment on column internal.edhrec_card_totals.decks is 'The decks that hold it, under any commander.';
comment on column internal.edhrec_card_totals.allowed_decks is 'The decks whose colours allow it.';
