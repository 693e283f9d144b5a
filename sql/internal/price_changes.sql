-- One row per card and day on which its price changed: price_history, in less room.
create table internal.price_changes (
    card_id integer not null,
    day date not null,
    cents_usd integer,
    cents_eur integer
);
