-- One row per card and day on which its price changed: price_history, in less room.
-- The newest month has a table of its own, so that a night does not fill the others again.
create table internal.earlier_price_changes (
    card_id integer not null,
    day date not null,
    cents_usd integer,
    cents_eur integer
);

create table internal.recent_price_changes (
    card_id integer not null,
    day date not null,
    cents_usd integer,
    cents_eur integer
);

create view internal.price_changes as
from internal.earlier_price_changes
union all
from internal.recent_price_changes;
