-- One row per role: the commander's norm if it has decks, else its identity's, else the format's.
select role, decks, mean, deviation
from role_norms
where format = $format
    and coalesce(identity = $identity, true)
    and coalesce(commander = $commander, true)
qualify row_number() over (partition by role order by commander, identity) = 1
