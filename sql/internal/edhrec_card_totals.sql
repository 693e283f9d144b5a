-- One row per card and issue of EDHREC's counts: edhrec_card_history, in less room.
create table internal.edhrec_card_totals (
    card_id integer not null,
    day date not null,
    decks bigint not null,
    -- The decks whose colours allow it.
    allowed_decks bigint not null
);
