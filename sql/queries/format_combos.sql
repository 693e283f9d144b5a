-- The combos that the format's decks hold, under the format's name. The text of listed_combos.sql
-- is appended to complete the query.
with candidates as (
    select format as name, combo_id, count(*) as decks
    from deck_combos
    join decks using (deck_id)
    where format = $format
    group by format, combo_id
),
