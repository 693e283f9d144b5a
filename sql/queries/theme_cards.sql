-- The legal cards of $theme, or of every theme if that is null, whose colours are among $identities.
-- The most telling come first.
select theme, card, weight, identity, price_usd
from theme_cards
join cards on name = card
where ($theme is null or theme = $theme)
    and commander_legality = 'legal' and list_contains($identities, identity)
order by weight desc, card
limit $limit
