-- The combos of the card $name, or of every card if that is null, that the format's decks hold. The
-- text of listed_combos.sql is appended to complete the query.
with held as (
    select combo_id, count(*) as decks
    from deck_combos
    join decks using (deck_id)
    where format = $format
    group by combo_id
),

candidates as (
    select card as name, combo_id, decks
    from combo_cards
    join held using (combo_id)
    where $name is null or card = $name
),
