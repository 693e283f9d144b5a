-- One row per row of internal.deck_entries that meets every condition. A null or an empty list is no condition.
with holders as (
    select
        deck_id,
        count(*) filter (list_contains($wanted::varchar[], name)) as wanted,
        count(*) filter (list_contains($unwanted::varchar[], name)) as unwanted
    from internal.deck_card_ids
    join cards using (card_id)
    where list_contains($wanted::varchar[] || $unwanted::varchar[], name)
    group by deck_id
)

select decks.*
from internal.deck_entries as decks
left join holders using (deck_id)
where
    format = $format
    and coalesce(identity = $identity, true)
    and coalesce(commander = $commander, true)
    and ($since is null or updated >= $since)
    and ($until is null or updated <= $until)
    and (len($sources::varchar[]) = 0 or list_contains($sources::varchar[], source))
    and ($theme is null or deck_id in (select deck_id from deck_themes where theme = $theme))
    and coalesce(wanted, 0) = len($wanted::varchar[])
    and coalesce(unwanted, 0) = 0;
