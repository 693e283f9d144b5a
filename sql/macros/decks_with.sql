-- One row per deck that holds all of `names` and none of `without`.
create macro decks_with(names, without := []) as table
-- A partition's decks have consecutive ids, so a bit's place gives its deck without a join.
with firsts as (
    select format, identity, deck_id as first_id
    from bit_decks
    where position = 0
),

candidates as (
    select format, identity, first_id, bits, unnest(range(bit_length(bits)))::integer as position
    from bits_with(names, without := without)
    join firsts using (format, identity)
)

select first_id + position as deck_id, format, identity
from candidates
where get_bit(bits, position) = 1;

comment on macro table decks_with is
    'One row per deck that holds all of names and none of without: deck_id, format and identity.';
