-- One row per card, in order of id: what an average deck needs to know of it in $format.
select
    card_id,
    name,
    identity,
    released,
    types,
    mana_cost,
    produces,
    is_land,
    is_basic,
    commander_legality,
    duel_legality,
    coalesce(decks, 0) as decks,
    coalesce(eligible_decks, 0) as eligible_decks,
    coalesce(share, 0) as share
from cards
left join (select card as name, decks, share from card_shares where format = $format) using (name)
left join (from internal.eligible_decks where format = $format) using (card_id)
order by card_id
