-- As commander_cards.sql, for the commanders whose profile rests on EDHREC's counts. The figures are
-- those of edhrec_cards; only the order allows for new cards and for partners' colours. Like
-- edhrec_card_commanders.sql, it keeps only the best few rows of each as it goes.
with masks as (
    -- A bit for each colour. The lowest stands for colourless.
    select identity, bit_or(1 << strpos('WUBRG', colour)) as mask
    from (select distinct identity, unnest(string_split(identity, '')) as colour from partitions)
    group by identity
),

leaders as (
    select
        row_number() over (order by commander) as leader_id,
        commander,
        any_value(mask) | 1 as allowed_mask,
        any_value(counts_decks) as counts_decks,
        any_value(card_id) filter (name = counts_from) as counts_id,
        min(card_id) as first_id,
        max(card_id) as last_id
    from (select *, unnest(commanders) as name from edhrec_commanders) as leaders
    join masks using (identity)
    join cards using (name)
    where commander in (select unnest($commanders))
    group by commander
),

shares as (
    select card_id, mask, share
    from edhrec_shares
    join cards on name = card
    join masks using (identity)
    where not is_basic
),

rates as (
    select
        leader_id,
        decks < $least_decks as is_rare,
        (decks + $prior_decks * share) / (eligible_decks + $prior_decks) as chance,
        share,
        {'card_id': card_id, 'decks': decks, 'inclusion': inclusion, 'synergy': synergy} as figures
    from internal.edhrec_card_ids
    join leaders using (counts_id)
    join shares using (card_id)
    where card_id not in (first_id, last_id)
        -- The counts of a commander that has partners hold cards of all their colours.
        and mask & ~allowed_mask = 0
),

best as (
    select
        leader_id,
        min({'is_rare': is_rare, 'falling_score': -chance, 'figures': figures}, $limit) as likeliest,
        min({'is_rare': is_rare, 'falling_score': share - chance, 'figures': figures}, $limit) as most_above
    from rates
    group by leader_id
),

picks as (
    select leader_id, by_synergy, unnest(if(by_synergy, most_above, likeliest)) as pick
    from best
    cross join (values (false), (true)) as orders (by_synergy)
)

select
    (commander, by_synergy),
    name as card,
    pick.figures.decks,
    greatest(counts_decks, pick.figures.decks) as eligible_decks,
    pick.figures.inclusion,
    pick.figures.synergy
from picks
join leaders using (leader_id)
join cards on cards.card_id = pick.figures.card_id
order by commander, by_synergy, pick
