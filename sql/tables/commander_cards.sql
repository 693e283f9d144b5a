-- One row per commander and card played with it.
create table commander_cards (
    format varchar not null,
    commander varchar not null,
    card varchar not null,
    decks integer not null,
    eligible_decks integer not null,
    inclusion double not null,
    synergy double not null
);

comment on table commander_cards is 'One row per commander and card played with it.';
comment on column commander_cards.format is 'commander, cedh or duel.';
comment on column commander_cards.commander is 'As in decks.';
comment on column commander_cards.card is 'Full name of the card.';
comment on column commander_cards.decks is 'The commander''s decks that hold the card.';
comment on column commander_cards.eligible_decks is
    'The commander''s decks that are not older than the card.';
comment on column commander_cards.inclusion is 'decks / eligible_decks.';
comment on column commander_cards.synergy is 'Inclusion minus the card''s share in card_shares.';
