-- One row: how many of the format's decks are like this one, and how new the middle one is.
select
    count(*) as decks,
    count(*) filter (identity = $identity) as identity_decks,
    count(*) filter (commander = $commander) as commander_decks,
    count(precon) filter (commander = $commander) as near_precons,
    quantile_disc(as_of, 0.5) as median_date
from decks
where format = $format
