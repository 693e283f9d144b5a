-- One row per card asked for: $card or, if that is null, every played card; with $unplayed, every card.
select
    cards.name,
    coalesce(shares.decks, 0) as decks,
    coalesce(shares.eligible_decks, eligible.eligible_decks, 0) as eligible_decks,
    coalesce(shares.share, 0) as share,
    quality,
    coalesce(edhrec_shares.decks, 0) as edhrec_decks,
    edhrec_shares.share as edhrec_share
from cards
left join card_shares as shares on shares.format = $format and shares.card = cards.name
left join card_quality on card_quality.format = $format and card_quality.card = cards.name
left join edhrec_shares on $format = 'commander' and edhrec_shares.card = cards.name
left join internal.eligible_decks as eligible
    on eligible.format = $format and eligible.card_id = cards.card_id
where if($card is null, $unplayed or shares.decks > 0, cards.name = $card)
order by cards.name
