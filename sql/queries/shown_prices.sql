-- The last price of $name, or of every card if that is null, in each period in which it changed.
-- Each of $days belongs to the period at the same place in $periods. A price of 0 stands for none.
with periods as (select unnest($days) as day, unnest($periods) as period),

last_prices as (
    select card_id, period, arg_max(coalesce(cents_usd, 0), day) as cents
    from internal.price_changes
    join periods using (day)
    where $name is null or card_id = (select card_id from cards where name = $name)
    group by card_id, period
)

select name, period, cents / 100 as value
from last_prices
join cards using (card_id)
