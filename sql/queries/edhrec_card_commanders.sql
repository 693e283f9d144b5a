-- As card_commanders.sql, from EDHREC's counts. For all cards it reads millions of rows, so it keeps
-- only the best few of each as it goes, and looks up names last. Ids are in the order of names.
with shares as (
    select card_id, card, share
    from edhrec_shares
    join cards on name = card
    where $card is null or card = $card
),

best as (
    select
        card_id,
        min(
            {
                'is_rare': decks < $least_decks,
                'falling_chance': -(decks + $prior_decks * share) / (eligible_decks + $prior_decks),
                'counts_id': counts_id,
                'decks': decks,
                'inclusion': inclusion
            },
            $limit
        ) as picks
    from internal.edhrec_card_ids
    join shares using (card_id)
    group by card_id
)

select
    card,
    leader.name as commander,
    pick.decks,
    round(pick.decks / pick.inclusion)::integer as eligible_decks,
    pick.inclusion
from (select card_id, unnest(picks) as pick from best)
join shares using (card_id)
join cards as leader on leader.card_id = pick.counts_id
order by card, pick
