-- One row per card whose price has moved much since the build before, the largest amount first.
with prices as (
    select name, 'usd' as currency, earlier.price_usd as before, cards.price_usd as after
    from cards
    join internal.previous_cards as earlier using (name)

    union all

    select name, 'eur', earlier.price_eur, cards.price_eur
    from cards
    join internal.previous_cards as earlier using (name)
)

select name as card, currency, before, after
from prices
where round(abs(after - before), 2) >= greatest($least_amount, round($least_share * before, 2))
qualify row_number() over (partition by name order by currency = 'usd' desc) = 1
order by abs(after - before) desc, name
limit $limit
