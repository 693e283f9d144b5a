-- The norms of $commander, or of every commander if that is null, in the identity that most of its
-- decks have.
select commander, role, decks, mean, deviation
from role_norms
where format = $format and commander = coalesce($commander, commander)
qualify row_number() over (partition by commander, role order by decks desc, identity) = 1
