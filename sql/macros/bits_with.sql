-- One row per partition with a deck that holds all of `names` and none of `without`.
-- Names ending in _ keep clear of the caller's columns, which the arguments may mention.
create macro bits_with(names, without := []) as table
with conditions as (
    select
        format,
        identity,
        count(*) filter (list_contains(names::varchar[], card_)) as found,
        bit_and(bits) filter (list_contains(names::varchar[], card_)) as hold_all,
        bit_or(bits) filter (list_contains(without::varchar[], card_)) as hold_any
    from (select format, identity, card as card_, bits from card_bitsets)
    where card_ in (select unnest(names::varchar[] || without::varchar[]))
    group by format, identity
),

-- A misspelling would otherwise look like a card that nobody plays.
misspelled as (
    select min(asked_) as unknown_
    from (select unnest(names::varchar[] || without::varchar[]) as asked_)
    anti join cards on cards.name = asked_
),

wanted as (
    select
        case
            when unknown_ is null then len(list_distinct(names::varchar[]))
            else error('no card is named "' || unknown_ || '". Spell it as cards.name does.')
        end as needed
    from misspelled
),

holding_all as (
    select format, identity, hold_any, coalesce(hold_all, ~bitstring('0', decks)) as bits
    from partitions
    left join conditions using (format, identity)
    where decks > 0 and coalesce(found, 0) = (select needed from wanted)
),

chosen as (
    select format, identity, coalesce(bits & ~hold_any, bits) as bits
    from holding_all
)

select format, identity, bit_count(bits)::integer as decks, bits
from chosen
where bit_count(bits) > 0;

comment on macro table bits_with is
    'One row per partition with a deck that holds all of names and none of without: format, identity, decks (how many) and bits (which, as in card_bitsets).';
