-- One row per card that is half of a package, and card with which it makes a combo of two. A card
-- is half of a package if most of its decks also play one particular such card.
with two_card_combos as (
    select list(card order by card) as cards
    from combo_cards
    group by combo_id
    having count(*) = 2
),

halves as (
    select distinct unnest(cards) as card, unnest(list_reverse(cards)) as other
    from two_card_combos
),

dependent_cards as (
    select card
    from synergies
    join halves using (card, other)
    join card_shares using (format, card)
    where format = $format
        and relation = 'partners'
        and decks >= $fewest_decks
        and together >= $least_share * decks
)

select card, other
from halves
semi join dependent_cards using (card)
order by card, other
