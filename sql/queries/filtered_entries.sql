-- One row per row of internal.deck_entries that meets every condition. A null or an empty list is no condition.
select decks.*
from internal.deck_entries as decks
where
    format = $format
    and coalesce(identity = $identity, true)
    and coalesce(commander = $commander, true)
    and ($since is null or updated >= $since)
    and ($until is null or updated <= $until)
    and (len($sources::varchar[]) = 0 or list_contains($sources::varchar[], source))
    and ($theme is null or deck_id in (select deck_id from deck_themes where theme = $theme))
    and (
        len($wanted::varchar[] || $unwanted::varchar[]) = 0
        or deck_id in (select deck_id from decks_with($wanted, without := $unwanted))
    );
