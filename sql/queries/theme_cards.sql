-- The legal cards of $theme whose colours are among $identities, the most telling first.
select card, weight, identity, price_usd
from theme_cards
join cards on name = card
where theme = $theme and commander_legality = 'legal' and list_contains($identities, identity)
order by weight desc, card
limit $limit
