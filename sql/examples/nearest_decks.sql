-- Which decks are most like the first one of the largest partition?
-- One row per deck, for the five with the highest Jaccard similarity.
with largest as (
    select format, identity
    from partitions
    order by decks desc, format, identity
    limit 1
),

mine as (
    select format, identity, deck_id as my_id, bits as my_bits
    from deck_bitsets
    join largest using (format, identity)
    order by deck_id
    limit 1
)

select
    deck_id,
    commander,
    bit_count(bits & my_bits) as shared_cards,
    bit_count(bits & my_bits) / bit_count(bits | my_bits) as similarity
from deck_bitsets
join mine using (format, identity)
join decks using (deck_id)
where deck_id <> my_id
order by similarity desc, deck_id
limit 5;
