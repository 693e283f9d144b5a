-- One row per card in 20 or more dated decks and quarter with 20 or more, near-precons aside.
create table card_history (
    format varchar not null,
    card varchar not null,
    quarter date not null,
    decks integer not null,
    eligible_decks integer not null,
    share double not null
);

comment on table card_history is
    'One row per card in 20 or more dated decks and quarter with 20 or more, near-precons aside.';
comment on column card_history.format is 'commander, cedh or duel.';
comment on column card_history.card is 'Full name of the card.';
comment on column card_history.quarter is 'First day of the quarter, by decks.as_of.';
comment on column card_history.decks is 'The quarter''s decks that hold the card, other than as commander.';
comment on column card_history.eligible_decks is
    'Those whose identity allows it and that are not older than it.';
comment on column card_history.share is 'decks / eligible_decks.';
