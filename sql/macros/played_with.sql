-- One row per format and other card in the decks that hold all of `names` and none of `without`.
create macro played_with(names, without := []) as table
with chosen as (
    select format, identity, bits, sum(decks) over (partition by format) as chosen_decks
    from bits_with(names, without := without)
),

named as (
    select unnest(names::varchar[]) as card_
),

counts as (
    select
        format,
        card,
        chosen_decks,
        sum(bit_count(card_bitsets.bits & chosen.bits))::integer as decks
    from card_bitsets
    join chosen using (format, identity)
    group by format, card, chosen_decks
)

select format, card, decks, decks / chosen_decks as share
from counts
anti join named on card = card_
where decks > 0
order by format, decks desc, card;

comment on macro table played_with is
    'One row per format and other card in the decks that hold all of names and none of without: format, card, decks and share (of those decks), most played first.';
