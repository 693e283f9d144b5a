-- One row per card played on EDHREC.
create table edhrec_shares (
    card varchar not null,
    decks bigint not null,
    allowed_decks bigint not null,
    share double not null
);

comment on table edhrec_shares is 'One row per card played on EDHREC.';
comment on column edhrec_shares.card is 'Full name of the card.';
comment on column edhrec_shares.decks is 'The decks that hold it, under any commander.';
comment on column edhrec_shares.allowed_decks is 'The decks whose colours allow it.';
comment on column edhrec_shares.share is 'decks / allowed_decks.';
