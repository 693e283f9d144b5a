-- One row per card of a sampled deck whose bit is not set in both kinds of bitset.
-- Counts are checked for every deck and card; positions, for a sample, since bits are large.
-- The sampled decks come in runs, so that most of the compressed blocks are not read at all.
with expected as materialized (
    select
        format,
        identity,
        deck_id,
        card,
        bit_decks.position as deck_position,
        bit_cards.position as card_position
    from deck_cards
    join bit_decks using (deck_id)
    join bit_cards using (format, identity, card)
    where deck_id // 16 % 512 = 0
)

select deck_id, card
from deck_bitsets
join expected using (deck_id)
where deck_bitsets.deck_id // 16 % 512 = 0 and get_bit(bits, card_position) = 0
union all
select deck_id, card
from card_bitsets
join expected using (format, identity, card)
where hash(card_bitsets.card) % 20 = 0 and get_bit(bits, deck_position) = 0
