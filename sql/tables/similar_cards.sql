-- One row per card of a format and one of its best substitutes.
create table similar_cards (
    format varchar not null,
    card varchar not null,
    other varchar not null,
    score double not null,
    rank integer not null
);

comment on table similar_cards is 'One row per card of a format and one of its best substitutes.';
comment on column similar_cards.format is 'commander, cedh or duel.';
comment on column similar_cards.card is 'The card asked about: any that is legal or played.';
comment on column similar_cards.other is
    'A legal card that the format plays often and that could replace it, in any colour.';
comment on column similar_cards.score is
    'How well other stands in for card, from 0 to 1. From 0.6 up they usually do the same job.';
comment on column similar_cards.rank is 'Place among the card''s substitutes, from 1 to at most 20.';
