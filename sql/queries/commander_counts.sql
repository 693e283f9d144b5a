-- One row per commander or pair that leads a deck of the format or is in EDHREC's counts for it,
-- most played first.
with own as (
    select
        commander,
        mode(identity order by identity) as identity,
        count(*) as decks,
        count(precon) as near_precons
    from decks
    where format = $format
    group by commander
),

counted as (
    select commander, identity, decks as edhrec_decks, counts_from, counts_decks
    from edhrec_commanders
    where $format = 'commander'
)

select
    commander,
    coalesce(own.identity, counted.identity) as identity,
    coalesce(decks, 0) as decks,
    coalesce(near_precons, 0) as near_precons,
    coalesce(edhrec_decks, 0) as edhrec_decks,
    counts_from,
    counts_decks,
    $format = 'commander'
    and commander in (select commander from internal.edhrec_described) as rests_on_edhrec
from own
full join counted using (commander)
where $commander is null or commander = $commander or $commander in string_split(commander, ' + ')
order by decks desc, edhrec_decks desc, commander
