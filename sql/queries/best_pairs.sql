-- The highest-scoring pairs of one relation in a format, without pairs of two lands.
select
    least(card, other) as card_a,
    greatest(card, other) as card_b,
    max(together) as together,
    max(score) as score,
    any_value(rests_on) as rests_on
from synergies
join cards as first_card on first_card.name = card
join cards as second_card on second_card.name = other
where format = $format and not (first_card.is_land and second_card.is_land)
group by card_a, card_b
having if(bool_or(relation = 'twins'), 'twins', 'partners') = $relation
order by score desc, card_a, card_b
limit $limit
