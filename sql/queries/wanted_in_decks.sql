-- One row per commander and wanted card: how many of its lists among $deck_ids play it, of how many
-- that could.
with wanted as (
    select card_id, identity, released from cards where list_contains($cards, name)
),

held as (
    select deck_id, card_id, true as is_held
    from internal.deck_card_ids
    where card_id in (select card_id from wanted)
),

counts as (
    select commander, wanted.card_id, count(is_held) as decks, count(*) as eligible_decks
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
    group by commander, wanted.card_id
)

select
    commander,
    commander as counts_from,
    decks,
    eligible_decks,
    sum(decks) over card / sum(eligible_decks) over card as usual_share
from counts
window card as (partition by card_id)
