-- One row per role: the commander's norm if it has one, else its identity's, else the format's,
-- else that of the format with most decks.
select role, decks, mean, deviation
from role_norms
where (format = $format or identity is null)
    and coalesce(identity = $identity, true)
    and coalesce(commander = $commander, true)
qualify row_number() over (
    partition by role order by format <> $format, commander, identity, decks desc, format
) = 1
