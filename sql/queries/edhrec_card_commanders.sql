-- As card_commanders.sql, from EDHREC's counts.
with ranked as (
    select
        card,
        commander,
        counts.decks,
        inclusion,
        row_number() over (
            partition by card
            order by
                counts.decks < $least_decks,
                (counts.decks + $prior_decks * share) / (eligible_decks + $prior_decks) desc,
                commander
        ) as rank
    from edhrec_cards as counts
    join edhrec_shares using (card)
    where $card is null or card = $card
)

select card, commander, decks, round(decks / inclusion)::integer as eligible_decks, inclusion
from ranked
where rank <= $limit
order by card, rank
