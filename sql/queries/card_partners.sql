-- The best partners of $card, or of every card if that is null.
select card, other, score, together, relation, rests_on
from synergies
where format = $format and ($card is null or card = $card) and rank <= $limit
order by card, rank
