-- The closest substitutes of $card, or of every card if that is null.
select
    alike.card,
    other,
    score,
    quality,
    coalesce(shares.decks, 0) as decks,
    coalesce(edhrec_shares.decks, 0) as edhrec_decks
from similar_cards as alike
left join card_quality on card_quality.format = $format and card_quality.card = other
left join card_shares as shares on shares.format = $format and shares.card = other
left join edhrec_shares on $format = 'commander' and edhrec_shares.card = other
where alike.format = $format
    and ($card is null or alike.card = $card)
    -- DuckDB evaluates both sides of `or`. Repeating the flag lets it skip the subquery.
    and ($unplayed or alike.card in (select card from card_shares where format = $format and not $unplayed))
    and ($limit is null or rank <= $limit)
order by alike.card, rank
