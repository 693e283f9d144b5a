-- One row per commander and card played with it on EDHREC. Read it through edhrec_cards.
create table internal.edhrec_card_ids (
    counts_id integer not null,
    card_id integer not null,
    decks integer not null,
    eligible_decks integer not null,
    inclusion double not null,
    synergy double not null
);

comment on table internal.edhrec_card_ids is
    'One row per commander and card played with it on EDHREC. Read it through edhrec_cards.';
comment on column internal.edhrec_card_ids.counts_id is 'The commander, as in cards.';
comment on column internal.edhrec_card_ids.card_id is 'The card, as in cards.';
comment on column internal.edhrec_card_ids.decks is 'As in edhrec_cards.';
comment on column internal.edhrec_card_ids.eligible_decks is 'As in edhrec_cards.';
comment on column internal.edhrec_card_ids.inclusion is 'As in edhrec_cards.';
comment on column internal.edhrec_card_ids.synergy is 'As in edhrec_cards.';
