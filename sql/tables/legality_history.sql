-- One row per legality of a card in a format, which holds from that day until its next row.
create table legality_history (
    card varchar not null,
    format varchar not null,
    day date not null,
    legality varchar not null
);

comment on table legality_history is
    'One row per legality of a card in a format, which holds from that day until its next row.';
comment on column legality_history.card is 'Full name of the card.';
comment on column legality_history.format is 'commander, which holds for cEDH too, or duel.';
comment on column legality_history.day is
    'The date of the first downloaded card list that said so, which may be long after a ban.';
comment on column legality_history.legality is 'legal, banned, restricted or not_legal.';
