-- Are expensive cards played more? One row per format and band of today's price in dollars.
-- share is how often a deck plays such a card if it can. Basic lands and unplayed cards are left out.
with priced as (
    select
        format,
        card,
        decks,
        eligible_decks,
        case
            when price_usd < 1 then 0
            when price_usd < 5 then 1
            when price_usd < 20 then 5
            when price_usd < 100 then 20
            when price_usd >= 100 then 100
        end as from_usd
    from card_shares
    join cards on cards.name = card
    where not is_basic
)

select
    format,
    from_usd,
    count(*) as cards,
    sum(decks) / sum(eligible_decks) as share,
    sum(decks) / sum(sum(decks)) over (partition by format) as part_of_slots,
    first(card order by decks desc, card) as most_played
from priced
group by format, from_usd
order by format, from_usd nulls last;
