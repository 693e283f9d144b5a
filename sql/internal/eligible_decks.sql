-- One row per format that has decks, and card: card_shares leaves out the cards that no deck plays.
create table internal.eligible_decks (
    format varchar not null,
    card_id integer not null,
    eligible_decks integer not null
);

comment on table internal.eligible_decks is
    'One row per format that has decks, and card: card_shares leaves out the cards that no deck plays.';
comment on column internal.eligible_decks.format is 'commander, cedh or duel.';
comment on column internal.eligible_decks.card_id is 'The card, as in cards.';
comment on column internal.eligible_decks.eligible_decks is 'As in card_shares.';
