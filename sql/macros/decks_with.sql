-- One row per deck that holds all of `names` and none of `without`.
create macro decks_with(names, without := []) as table
with gaps as (
    -- Splitting at the ones costs a step for each deck found, where get_bit costs one for each deck.
    select
        format,
        identity,
        unnest(range(decks)) as ones_before,
        unnest(string_split(bits::varchar, '1')[:decks]) as zeros
    from bits_with(names, without := without)
),

positions as (
    select
        format,
        identity,
        ones_before + sum(strlen(zeros)) over in_order as position
    from gaps
    window in_order as (partition by format, identity order by ones_before rows unbounded preceding)
),

-- A partition's decks have consecutive ids.
firsts as (
    select format, identity, deck_id as first_id
    from bit_decks
    where position = 0
)

select (first_id + position)::integer as deck_id, format, identity
from positions
join firsts using (format, identity);

comment on macro table decks_with is
    'One row per deck that holds all of names and none of without: deck_id, format and identity.';
