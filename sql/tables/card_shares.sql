-- One row per card played in a format.
create table card_shares (
    format varchar not null,
    card varchar not null,
    decks integer not null,
    eligible_decks integer not null,
    share double not null
);

comment on table card_shares is 'One row per card played in a format.';
comment on column card_shares.format is 'commander, cedh or duel.';
comment on column card_shares.card is 'Full name of the card.';
comment on column card_shares.decks is 'Decks that hold it.';
comment on column card_shares.eligible_decks is
    'Decks whose identity allows it and that are not older than it.';
comment on column card_shares.share is 'decks / eligible_decks.';
