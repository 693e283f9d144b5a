-- As commander_cards.sql, for the commanders whose profile rests on EDHREC's counts. The figures are
-- those of edhrec_cards; only the order allows for new cards and for partners' colours.
with rates as (
    select
        leaders.commander,
        card,
        counts.decks,
        greatest(counts_decks, counts.decks) as eligible_decks,
        inclusion,
        synergy,
        (counts.decks + $prior_decks * share) / (counts.eligible_decks + $prior_decks) as chance,
        share
    from edhrec_commanders as leaders
    join edhrec_cards as counts on counts.commander = counts_from
    join edhrec_shares using (card)
    join cards on cards.name = card
    where leaders.commander in (select unnest($commanders))
        and counts.commander in (select unnest($counted))
        and not is_basic
        and not list_contains(leaders.commanders, card)
        -- The counts of a commander that has partners hold cards of all their colours.
        and translate(cards.identity, leaders.identity || 'C', '') = ''
),

ranked as (
    select
        *,
        row_number() over (
            partition by commander, by_synergy
            order by decks < $least_decks, chance - if(by_synergy, share, 0) desc, card
        ) as rank
    from rates
    cross join (values (false), (true)) as orders (by_synergy)
)

select (commander, by_synergy), card, decks, eligible_decks, inclusion, synergy
from ranked
where rank <= $limit
order by commander, by_synergy, rank
