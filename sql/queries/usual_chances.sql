-- One row per played card: its chance under $commander or, failing that, in the format.
select card_id, coalesce(chance, decks / (eligible_decks + 10)) as chance
from card_shares
join cards on cards.name = card
left join (from internal.commander_picks where format = $format and commander = $commander)
    using (card_id)
where card_shares.format = $format
