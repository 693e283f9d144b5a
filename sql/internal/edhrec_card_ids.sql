-- One row per commander and card played with it on EDHREC. Read it through edhrec_cards.
-- The rates are not stored, since they do not compress and would be a third of the database.
create table internal.edhrec_card_ids (
    -- The commander, as in cards.
    counts_id integer not null,
    card_id integer not null,
    decks integer not null,
    eligible_decks integer not null
);
