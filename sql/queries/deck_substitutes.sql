-- One row per card of the deck and substitute for it.
with qualities as (from card_quality where format = $format)

select alike.card, other, score, coalesce(new.quality > old.quality + $quality_gap, false) as is_upgrade
from similar_cards as alike
left join qualities as old on old.card = alike.card
left join qualities as new on new.card = other
where alike.format = $format and alike.card in (select unnest($names)) and score >= $least_score
order by alike.card, rank
