-- One row per card of each synergy graph in a format, with its strongest partners there.
with ends as (
    select format, identity, card_a as card, card_b as other, together, strength
    from strong_pairs where format = $format and not is_land_pair
    union all
    select format, identity, card_b, card_a, together, strength
    from strong_pairs where format = $format and not is_land_pair
),

partners as (
    select format, identity, card, community, name, share, list(
        {'card': other, 'together': together, 'strength': round(strength, 2)}
        order by strength desc, other
    )[:$limit] as partners
    from ends
    join communities using (format, identity, card)
    group by all
)

select
    identity,
    card,
    community,
    name as community_name,
    coalesce(decks, 0) as decks,
    partners.share,
    partners
from partners
left join popularity using (format, identity, card)
order by card
