-- One row per row of metagame, and per precon that is in none: the list's row of decks, with the
-- source, date, event and result of that entry. Conditions on decks are tested here.
create view internal.deck_entries as
select
    decks.* replace (
        metagame.source as source,
        metagame.source_id as source_id,
        metagame.played as updated,
        results.event as event,
        results.event_size as event_size,
        results.standing as standing,
        results.last_standing as last_standing,
        results.wins as wins,
        results.losses as losses,
        results.draws as draws,
        results.swiss_rank as swiss_rank
    ),
    metagame.played,
    metagame.event_id,
    results.top_quarter,
    results.matches,
    true as is_entry
from metagame
join decks using (deck_id)
left join tournament_results as results
    on results.source = metagame.source and results.source_id = metagame.source_id

union all by name

select *, updated as played, false as is_entry
from decks
anti join metagame using (deck_id);
