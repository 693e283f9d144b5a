-- One row per card of the build before this one, with the facts that `decklore changes` compares.
create table internal.previous_cards (
    name varchar not null,
    commander_legality varchar not null,
    duel_legality varchar not null,
    price_usd double,
    price_eur double
);
