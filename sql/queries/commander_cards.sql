-- For $commander, or all if that is null: the likeliest cards, and those most above their usual chance.
with ranked as (
    select
        *,
        row_number() over (
            partition by commander, by_synergy
            order by decks < $least_decks, chance - if(by_synergy, usual_chance, 0) desc, card
        ) as rank
    from commander_cards
    join (select card_id, name as card from cards) using (card)
    join internal.commander_picks using (format, commander, card_id)
    cross join (values (false), (true)) as orders (by_synergy)
    where format = $format and ($commander is null or commander = $commander)
)

select (commander, by_synergy), card, decks, eligible_decks, inclusion, synergy
from ranked
where rank <= $limit
order by commander, by_synergy, rank
