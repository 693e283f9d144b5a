-- The norms of $commander, or of every commander if that is null, in the identity that most of its
-- decks have. If $rests_on is given, only the commanders with that kind of evidence are included.
select commander, role, decks, mean, deviation
from role_norms
where format = $format and commander = coalesce($commander, commander)
    and ($rests_on is null or rests_on = $rests_on)
qualify row_number() over (partition by commander, role order by decks desc, identity) = 1
