-- One row per commander and card played with it on EDHREC.
create table edhrec_cards (
    commander varchar not null,
    card varchar not null,
    decks integer not null,
    eligible_decks integer not null,
    inclusion double not null,
    synergy double not null
);

comment on table edhrec_cards is 'One row per commander and card played with it on EDHREC.';
comment on column edhrec_cards.commander is
    'One card. Its rows mix its own decks with those of the pairs filed under it.';
comment on column edhrec_cards.card is 'Full name of the card.';
comment on column edhrec_cards.decks is 'The decks that hold the card.';
comment on column edhrec_cards.eligible_decks is
    'An estimate of the decks whose colours allow the card and that are not older than it.';
comment on column edhrec_cards.inclusion is
    'decks / counts_decks of edhrec_commanders, and at most 1.';
comment on column edhrec_cards.synergy is 'Inclusion minus the card''s share in edhrec_shares.';
