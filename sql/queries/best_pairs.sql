-- The highest-scoring pairs of each relation in a format, without pairs of two lands.
with lands as (select name from cards where is_land),

pairs as (
    select
        least(card, other) as card_a,
        greatest(card, other) as card_b,
        max(together) as together,
        max(score) as score,
        any_value(rests_on) as rests_on,
        if(bool_or(relation = 'twins'), 'twins', 'partners') as relation
    from synergies
    where format = $format and not (card in (from lands) and other in (from lands))
    group by card_a, card_b
)

(from pairs where relation = 'partners' order by score desc, card_a, card_b limit $limit)
union all
(from pairs where relation = 'twins' order by score desc, card_a, card_b limit $limit)
