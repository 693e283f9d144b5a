-- One row per card in a partition on whose number of decks deck_cards, popularity and
-- card_bitsets do not agree.
with counted_by_id as (
    select bit_decks.deck_id - bit_decks.position as first_deck, card_id, count(*) as decks
    from internal.deck_card_ids
    join bit_decks using (deck_id)
    group by first_deck, card_id
),

counted as (
    select decks.format, decks.identity, cards.name as card, counted_by_id.decks
    from counted_by_id
    join decks on decks.deck_id = first_deck
    join cards using (card_id)
),

set_bits as (
    select format, identity, card, bit_count(bits) as decks
    from card_bitsets
)

select format, identity, card, counted.decks, popularity.decks, set_bits.decks
from counted
full join popularity using (format, identity, card)
full join set_bits using (format, identity, card)
where coalesce(counted.decks <> popularity.decks or counted.decks <> set_bits.decks, true)
