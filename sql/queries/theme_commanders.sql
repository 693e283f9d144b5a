-- The commanders of $theme, or of every theme if that is null, whose colours are among $identities,
-- by their decks that follow it.
select theme, commander, identity, share, decks
from commander_themes
where ($theme is null or theme = $theme) and list_contains($identities, identity)
order by share * decks desc, share desc, commander
limit $limit
