-- One row per row of metagame that is of the format, dates and sources, with its result if any.
select
    commander,
    identity,
    source,
    source_id,
    deck_id,
    metagame.played,
    wins,
    losses,
    draws,
    matches,
    top_quarter
from metagame
join (select deck_id, identity from decks) using (deck_id)
left join tournament_results using (source, source_id, deck_id)
where
    format = $format
    and ($since is null or metagame.played >= $since)
    and ($until is null or metagame.played <= $until)
    and (len($sources::varchar[]) = 0 or list_contains($sources::varchar[], source))
