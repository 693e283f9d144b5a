-- One row per price of a card, which holds from that day until the card's next row.
create view price_history as
select
    cards.name as card,
    prices.day,
    prices.cents_usd / 100 as price_usd,
    prices.cents_eur / 100 as price_eur
from internal.price_changes as prices
join cards using (card_id);

comment on view price_history is
    'One row per price of a card, which holds from that day until the card''s next row.';
comment on column price_history.card is 'Full name of the card.';
comment on column price_history.day is 'The date of the first price list that gave this price.';
comment on column price_history.price_usd is 'As in cards. Null while it had no price in dollars.';
comment on column price_history.price_eur is 'The same in euros.';
