-- One row per card of each synergy graph in a format, with its strongest partners there.
with ends as (
    select identity, card_a as card, card_b as other, together, strength
    from strong_pairs where format = $format and not is_land_pair
    union all
    select identity, card_b, card_a, together, strength
    from strong_pairs where format = $format and not is_land_pair
),

nodes as (from communities where format = $format),

strongest as (
    select
        identity,
        card,
        min({'negated_strength': -strength, 'card': other, 'together': together}, $limit) as partners
    from ends
    semi join nodes using (identity, card)
    group by identity, card
)

select
    identity,
    card,
    coalesce(decks, 0) as decks,
    nodes.share,
    list_transform(
        partners,
        lambda partner: {
            'card': partner.card,
            'together': partner.together,
            'strength': round(-partner.negated_strength, 2)
        }
    ) as partners
from strongest
join nodes using (identity, card)
left join (from popularity where format = $format) using (identity, card)
order by card
