-- The best known combos of each name. This is the second half of a query, whose first half defines
-- `candidates (name, combo_id, decks)`.
ranked as (
    select name, combo_id, decks, results, bracket, templates, prerequisites, row_number() over (
        partition by name
        order by decks desc, bracket is null, popularity desc nulls last, size, combo_id
    ) as rank
    from candidates
    join combos using (combo_id)
    qualify rank <= $limit
),

pieces as (
    select combo_id, list(card order by card) as cards
    from combo_cards
    where combo_id in (select combo_id from ranked)
    group by combo_id
)

select name, combo_id as id, cards, templates, prerequisites, results, bracket, decks
from ranked
join pieces using (combo_id)
order by name, rank
