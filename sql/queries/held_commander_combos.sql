-- The combos that the decks of the commander $name hold, or those of every commander if that is null.
-- The text of listed_combos.sql is appended to complete the query.
with candidates as (
    select commander as name, combo_id, count(*) as decks
    from deck_combos
    join decks using (deck_id)
    where format = $format and ($name is null or commander = $name)
    group by commander, combo_id
),
