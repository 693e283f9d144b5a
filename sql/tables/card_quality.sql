-- One row per card played in a format, basic lands aside.
create table card_quality (
    format varchar not null,
    card varchar not null,
    quality double not null
);

comment on table card_quality is 'One row per card played in a format, basic lands aside.';
comment on column card_quality.format is 'commander, cedh or duel.';
comment on column card_quality.card is 'Full name of the card.';
comment on column card_quality.quality is
    'From 0 to 1: how often decks that could play it or a substitute choose it. 0.5 is as often as the substitute.';
