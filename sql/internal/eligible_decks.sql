-- One row per format that has decks, and card: card_shares leaves out the cards that no deck plays.
create table internal.eligible_decks (
    format varchar not null,
    card_id integer not null,
    eligible_decks integer not null
);
