-- One row: how many of the format's decks are like this one.
select
    count(*) as decks,
    count(*) filter (identity = $identity) as identity_decks,
    count(*) filter (commander = $commander) as commander_decks,
    count(precon) filter (commander = $commander) as near_precons,
    (
        select coalesce(max(counts_decks), 0)
        from edhrec_commanders
        where commander = $commander and $format = 'commander'
    ) as edhrec_decks
from decks
where format = $format
