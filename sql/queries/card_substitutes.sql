-- For $card or, if that is null, every card that the format's decks play: its best substitutes.
select alike.card, other, score, quality
from similar_cards as alike
left join card_quality on card_quality.format = $format and card_quality.card = other
where alike.format = $format
    and rank <= $limit
    and (
        alike.card = $card
        or ($card is null and alike.card in (select card from card_shares where format = $format))
    )
order by alike.card, rank
