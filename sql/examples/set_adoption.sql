-- How was a set adopted? This takes the newest expansion that decks have had time to play.
-- One row per format and month since its release: how many entries play its new cards.
-- For another set, replace the first query with: select 'MH3' as set_code.
with chosen as (
    select set_code
    from sets
    where
        type = 'expansion'
        and released <= (select max(played) - interval 2 month from metagame)
    order by released desc, set_code
    limit 1
),

new_cards as (
    select deck_id, list(card) as cards
    from deck_cards
    join printings using (card)
    join chosen using (set_code)
    where is_new
    group by deck_id
)

select
    sets.name as set_name,
    format,
    date_trunc('month', played)::date as month,
    count(*) as entries,
    count(cards) / count(*) as share_with_any,
    avg(coalesce(len(cards), 0)) as cards_per_entry,
    list_mode(list_sort(flatten(list(cards)))) as most_played
from metagame
left join new_cards using (deck_id)
cross join (sets join chosen using (set_code))
where played >= sets.released
group by set_name, format, month
order by format, month;
