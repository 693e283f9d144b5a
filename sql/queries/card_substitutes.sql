-- One row per card that the format may offer as a substitute, with what is shown beside it.
select
    answers.card_id,
    position,
    bonus,
    quality,
    coalesce(shares.decks, 0) as decks,
    coalesce(edhrec_shares.decks, 0) as edhrec_decks
from internal.substitute_answers as answers
join cards using (card_id)
left join card_quality on card_quality.format = $format and card_quality.card = name
left join card_shares as shares on shares.format = $format and shares.card = name
left join edhrec_shares on $format = 'commander' and edhrec_shares.card = name
where answers.format = $format
