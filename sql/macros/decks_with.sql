-- One row per deck that holds all of `names` and none of `without`.
create macro decks_with(names, without := []) as table
-- A partition's decks have consecutive ids, so a bit's place gives its deck without a join.
with firsts as (
    select format, identity, deck_id as first_id
    from bit_decks
    where position = 0
),

-- As a blob, the bits have zeros in front that make up whole bytes.
in_hex as (
    select
        format,
        identity,
        first_id + bit_length(bits) as end_id,
        hex(bits::blob) as digits
    from bits_with(names, without := without)
    join firsts using (format, identity)
),

-- A hex digit stands for four decks, and most are 0.
fours as (
    select
        format,
        identity,
        unnest(string_split(digits, '')) as digit,
        unnest(range(end_id - 4 * strlen(digits), end_id, 4)) as start_id
    from in_hex
),

candidates as (
    select
        format,
        identity,
        start_id + unnest([0, 1, 2, 3]) as deck_id,
        strpos('123456789ABCDEF', digit) & unnest([8, 4, 2, 1]) as flag
    from fours
    where digit <> '0'
)

select deck_id::integer as deck_id, format, identity
from candidates
where flag > 0;

comment on macro table decks_with is
    'One row per deck that holds all of names and none of without: deck_id, format and identity.';
