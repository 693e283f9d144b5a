-- One row per commander and card of $cards that it plays in the lists $deck_ids. The columns are
-- those of wanted_rates.sql, counted afresh because dates or sources have narrowed the decks.
with wanted as (
    select card_id, name, identity, released from cards where list_contains($cards, name)
),

held as (
    select deck_id, card_id, true as is_held
    from internal.deck_card_ids
    where card_id in (select card_id from wanted)
),

counts as (
    select commander, wanted.card_id, name, count(is_held) as decks, count(*) as eligible_decks
    from decks
    cross join wanted
    left join held using (deck_id, card_id)
    where
        deck_id in (select unnest($deck_ids))
        and (
            is_held
            or translate(wanted.identity, decks.identity || 'C', '') = ''
            and coalesce(as_of >= released, true)
        )
    group by commander, wanted.card_id, name
)

select
    commander,
    commander as counts_from,
    'decks' as rests_on,
    decks / eligible_decks as inclusion,
    internal.inclusion_low(decks, eligible_decks) as inclusion_low,
    null::double as estimated_inclusion,
    decks / eligible_decks - sum(decks) over card / sum(eligible_decks) over card as synergy
from counts
window card as (partition by card_id)
qualify decks > 0 and name not in string_split(commander, ' + ')
