-- The combos of the card $name, or of every card if that is null, as if no deck held any. The text of
-- listed_combos.sql is appended to complete the query.
with candidates as (
    select card as name, combo_id, 0 as decks from combo_cards where $name is null or card = $name
),
