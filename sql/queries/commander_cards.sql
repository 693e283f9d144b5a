-- For $commander, or all if that is null: the likeliest cards, or those most above their usual chance.
select commander, card, decks, eligible_decks, inclusion, synergy
from commander_cards
join (select card_id, name as card from cards) using (card)
join internal.commander_picks using (format, commander, card_id)
where format = $format and ($commander is null or commander = $commander)
qualify row_number() over best <= $limit
window best as (
    partition by commander
    order by decks < $least_decks, chance - if($by_synergy, usual_chance, 0) desc, card
)
order by commander, row_number() over best
