-- One row per format and other card in the decks that hold all of `names` and none of `without`.
create macro played_with(names, without := []) as table
-- A deck's hundred cards are less to read than its bit in the bitset of every card.
with chosen as materialized (
    select deck_id, format
    from decks_with(names, without := without)
),

totals as (
    select format, count(*) as chosen_decks
    from chosen
    group by format
),

named as (
    select unnest(names::varchar[]) as card_
),

counts as (
    select format, card_id, count(*)::integer as decks
    from internal.deck_card_ids
    join chosen using (deck_id)
    group by format, card_id
)

select format, cards.name as card, decks, decks / chosen_decks as share
from counts
join totals using (format)
join cards using (card_id)
anti join named on cards.name = card_
order by format, decks desc, card;

comment on macro table played_with is
    'One row per format and other card in the decks that hold all of names and none of without: format, card, decks and share (of those decks), most played first.';
