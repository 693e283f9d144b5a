-- One row per deck whose bitset does not have a bit set for each of its rows in deck_cards,
-- or that has no commander, too many, or a card of no copies.
with listed as (
    select
        deck_id,
        sum(len(card_ids)) as cards,
        sum(len(card_ids) * is_commander::integer) as commanders,
        min(quantity) as fewest
    from internal.deck_card_groups
    group by deck_id
),

set_bits as (
    select deck_id, bit_count(bits) as cards
    from deck_bitsets
)

select deck_id, listed.cards, set_bits.cards
from decks
full join listed using (deck_id)
full join set_bits using (deck_id)
where
    decks.source is null
    or coalesce(listed.cards <> set_bits.cards, true)
    or listed.commanders not in (1, 2)
    or listed.fewest < 1
