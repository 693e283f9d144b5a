-- One row per card of $ids, with what is shown beside it in a list of substitutes.
select
    card_id,
    quality,
    coalesce(shares.decks, 0) as decks,
    coalesce(edhrec_shares.decks, 0) as edhrec_decks
from cards
left join card_quality on card_quality.format = $format and card_quality.card = name
left join card_shares as shares on shares.format = $format and shares.card = name
left join edhrec_shares on $format = 'commander' and edhrec_shares.card = name
where card_id in (select unnest($ids::integer[]))
