-- The commanders that most surely play each card. Those that play it in under $least_decks decks are
-- listed only if there are no others. This is the second half of a query, whose first half defines
-- `rates` with the columns of card_rates.sql.
-- For all cards this reads millions of rows, so it keeps only the best few of each as it goes.
best as (
    select
        card,
        min(
            {
                'is_rare': decks < $least_decks,
                'negated_low': -inclusion_low,
                'commander': commander,
                'decks': decks,
                'counted_decks': counted_decks,
                'inclusion': inclusion,
                'estimated_inclusion': estimated_inclusion,
                'rests_on': rests_on
            },
            $limit
        ) as picks
    from rates
    group by card
)

select
    card,
    pick.commander,
    pick.decks,
    pick.counted_decks,
    pick.inclusion,
    -pick.negated_low as inclusion_low,
    pick.estimated_inclusion,
    pick.rests_on
from (select card, picks[1].is_rare as are_all_rare, unnest(picks) as pick from best)
where are_all_rare or not pick.is_rare
order by card, pick
