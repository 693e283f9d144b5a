-- One row per card on whose number of decks popularity does not agree with card_bitsets, in a
-- partition, or with deck_cards, over all of them.
with set_bits as (
    select format, identity, card, bit_count(bits) as decks
    from card_bitsets
),

listed as (
    select name as card, decks
    from (select card_id, count(*) as decks from internal.deck_card_ids group by card_id)
    join cards using (card_id)
),

popular as (
    select card, sum(decks) as decks
    from popularity
    group by card
)

select card, popularity.decks, set_bits.decks
from popularity
full join set_bits using (format, identity, card)
where popularity.decks is distinct from set_bits.decks
union all
select card, popular.decks, listed.decks
from popular
full join listed using (card)
where popular.decks is distinct from listed.decks
