-- One row per card of each synergy graph in a format, and each of its strongest partners there.
with ends as (
    select identity, card_a as card, card_b as other, together, strength
    from strong_pairs where format = $format and not is_land_pair
    union all
    select identity, card_b, card_a, together, strength
    from strong_pairs where format = $format and not is_land_pair
),

ranked as (
    select *, row_number() over (partition by identity, card order by strength desc, other) as rank
    from ends
    qualify rank <= $limit
)

select
    identity,
    card,
    coalesce(decks, 0) as decks,
    communities.share,
    other,
    together,
    round(strength, 2) as strength
from ranked
join (from communities where format = $format) as communities using (identity, card)
left join (from popularity where format = $format) using (identity, card)
order by card, rank
