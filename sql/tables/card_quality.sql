-- One row per card played in a format, in stored decks or counts, basic lands aside.
create table card_quality (
    format varchar not null,
    card varchar not null,
    quality double not null
);

comment on table card_quality is
    'One row per card played in a format, in its counts or stored decks (past 50,000, a sample), basic lands aside.';
comment on column card_quality.format is 'commander, cedh or duel.';
comment on column card_quality.card is 'Full name of the card.';
comment on column card_quality.quality is
    'How strongly decks that could play either choose it over its substitutes: 0 to 1, 0.5 is middling.';
