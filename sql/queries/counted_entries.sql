-- One row per row of metagame that is of the format, dates and sources, with its result if any.
select
    commander,
    identity,
    source,
    source_id,
    deck_id,
    event_id,
    played,
    wins,
    losses,
    draws,
    matches,
    top_quarter
from internal.deck_entries
where
    is_entry
    and format = $format
    and ($since is null or played >= $since)
    and ($until is null or played <= $until)
    and (len($sources::varchar[]) = 0 or list_contains($sources::varchar[], source))
