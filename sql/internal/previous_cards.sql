-- One row per card of the build before this one, with the facts that `decklore changes` compares.
create table internal.previous_cards (
    name varchar not null,
    commander_legality varchar not null,
    duel_legality varchar not null,
    price_usd double,
    price_eur double
);

comment on table internal.previous_cards is 'One row per card of the build before this one.';
comment on column internal.previous_cards.name is 'Full name of the card.';
comment on column internal.previous_cards.commander_legality is 'Its legality in Commander then.';
comment on column internal.previous_cards.duel_legality is 'Its legality in Duel Commander then.';
comment on column internal.previous_cards.price_usd is 'Its price in US dollars then.';
comment on column internal.previous_cards.price_eur is 'Its price in euros then.';
