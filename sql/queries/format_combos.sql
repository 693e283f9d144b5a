-- The combos that the format's decks hold, under the format's name. It goes on in listed_combos.sql.
with candidates as (
    select format as name, combo_id, count(*) as decks
    from deck_combos
    join decks using (deck_id)
    where format = $format
    group by format, combo_id
),
