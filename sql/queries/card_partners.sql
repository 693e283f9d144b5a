-- For $card, or every card if that is null: its best partners.
select card, other, score, together, relation, rests_on
from synergies
where format = $format and ($card is null or card = $card) and rank <= $limit
order by card, rank
