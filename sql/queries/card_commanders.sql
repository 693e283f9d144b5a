-- For $card, or every card if that is null: the commanders that are likeliest to play it.
with ranked as (
    select
        *,
        row_number() over (
            partition by card order by decks < $least_decks, chance desc, commander
        ) as rank
    from commander_cards
    join (select card_id, name as card from cards) using (card)
    join internal.commander_picks using (format, commander, card_id)
    where format = $format and ($card is null or card = $card)
)

select card, commander, decks, eligible_decks, inclusion
from ranked
where rank <= $limit
order by card, rank
