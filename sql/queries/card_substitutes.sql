-- For $card, or every card if that is null: its best substitutes.
select alike.card, other, score, quality
from similar_cards as alike
left join card_quality on card_quality.format = $format and card_quality.card = other
where alike.format = $format
    and ($card is null or alike.card = $card)
    and ($unplayed or alike.card in (select card from card_shares where format = $format))
    and rank <= $limit
order by alike.card, rank
