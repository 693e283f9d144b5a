-- One row per card with the weight of 20 decks in a format, and one of its best partners.
create table synergies (
    format varchar not null,
    card varchar not null,
    other varchar not null,
    score double not null,
    rank integer not null,
    together integer not null,
    relation varchar not null,
    rests_on varchar not null
);

comment on table synergies is
    'One row per card with the weight of 20 decks in a format, and one of its best partners.';
comment on column synergies.format is 'commander, cedh or duel.';
comment on column synergies.card is 'The card asked about.';
comment on column synergies.other is 'A card that players choose to go with it.';
comment on column synergies.score is
    'How strongly the two go together once the rest of the deck is accounted for. Higher is stronger.';
comment on column synergies.rank is 'Place among the card''s partners, from 1 to at most 20.';
comment on column synergies.together is 'Stored decks that hold both.';
comment on column synergies.relation is 'twins if the two do the same job, otherwise partners.';
comment on column synergies.rests_on is
    'The evidence that has the pair: decks (stored ones), edhrec (its counts) or both.';
