-- The commanders of $theme whose colours are among $identities, by their decks that follow it.
select commander, identity, share, decks
from commander_themes
where theme = $theme and list_contains($identities, identity)
order by share * decks desc, share desc, commander
limit $limit
