-- The cards with the highest inclusion, and those with the highest synergy, under $commander or
-- under each commander if that is null. Basic lands are left out. If $rests_on is given, only the
-- commanders with that kind of evidence are included.
-- For all commanders this reads millions of rows, so it first finds the scores that a card must reach.
with stored as (
    select commander, count(*) as stored_decks from decks where format = $format group by commander
),

rates as not materialized (
    select
        commander,
        card,
        decks,
        counted_decks,
        inclusion,
        estimated_inclusion,
        synergy
    from internal.commander_rates
    left join stored using (commander)
    where format = $format and ($commander is null or commander = $commander) and not is_basic
        and ($rests_on is null or rests_on = $rests_on)
        -- A card so new that it is in two decks of two would otherwise lead both lists.
        and (rests_on = 'edhrec' or counted_decks >= $least_eligible or 2 * counted_decks > stored_decks)
),

-- Any of a commander's rows give a bound, so the many rare ones are skipped. Were both passes alike,
-- DuckDB would hold all the rows in memory to share them.
least_scores as (
    select
        commander,
        max(inclusion, $limit)[$limit] as least_inclusion,
        max(synergy, $limit)[$limit] as least_synergy
    from rates
    where $commander is null and decks > 2
    group by commander
),

contenders as (
    select
        commander,
        inclusion,
        synergy,
        {
            'negated_decks': -decks,
            'card': card,
            'counted_decks': counted_decks,
            'inclusion': inclusion,
            'estimated_inclusion': estimated_inclusion,
            'synergy': synergy
        } as figures
    from rates
    left join least_scores using (commander)
    where coalesce(greatest(inclusion - least_inclusion, synergy - least_synergy), 0) >= 0
),

best as (
    select
        commander,
        min({'negated_score': -inclusion, 'figures': figures}, $limit) as most_played,
        min({'negated_score': -synergy, 'figures': figures}, $limit) as highest_synergy
    from contenders
    group by commander
),

picks as (
    select commander, by_synergy, unnest(if(by_synergy, highest_synergy, most_played)) as pick
    from best
    cross join (values (false), (true)) as orders (by_synergy)
)

select
    commander,
    by_synergy,
    pick.figures.card,
    -pick.figures.negated_decks as decks,
    pick.figures.counted_decks,
    pick.figures.inclusion,
    pick.figures.estimated_inclusion,
    pick.figures.synergy
from picks
order by commander, by_synergy, pick
