-- One row per card and day on which its price changed: price_history, in less room.
create table internal.price_changes (
    card_id integer not null,
    day date not null,
    cents_usd integer,
    cents_eur integer
);

comment on table internal.price_changes is 'One row per card and day on which its price changed.';
comment on column internal.price_changes.card_id is 'The card, as in cards.';
comment on column internal.price_changes.day is 'The date of the price list.';
comment on column internal.price_changes.cents_usd is 'The price in US cents.';
comment on column internal.price_changes.cents_eur is 'The price in euro cents.';
