-- One row per theme and card of it.
create table theme_cards (
    theme varchar not null,
    card varchar not null,
    weight double not null
);

comment on table theme_cards is 'One row per theme and card of it.';
comment on column theme_cards.theme is 'As in themes.';
comment on column theme_cards.card is 'Full name of the card.';
comment on column theme_cards.weight is
    'How much the card belongs to the theme, where the theme''s first card has 1.';
