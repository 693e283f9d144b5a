-- One row per commander or pair that leads a deck of the format or one in EDHREC's counts for it.
with own as (
    select commander, mode(identity order by identity) as identity, count(*) as decks
    from decks
    where format = $format
    group by commander
),

counted as (
    select commander, identity, decks as edhrec_decks
    from edhrec_commanders
    where $format = 'commander' and decks > 0
),

prices as (
    select
        commander,
        round(sum(quantity * price_usd) filter (card not in ('Plains', 'Island', 'Swamp', 'Mountain', 'Forest')), 2) as price
    from average_decks
    join cards on name = card
    where format = $format
    group by commander
)

select
    commander,
    coalesce(own.identity, counted.identity) as identity,
    coalesce(decks, 0) as decks,
    edhrec_decks,
    price,
    if(direction = 'steady', null, change) as change,
    wins + losses + draws as matches,
    win_rate,
    shrunk_win_rate,
    placed,
    top_quarter_rate,
    shrunk_top_quarter_rate
from own
full join counted using (commander)
left join prices using (commander)
left join (from commander_trends where format = $format) using (commander)
left join (from commander_results where format = $format) using (commander)
order by edhrec_decks desc nulls last, decks desc, commander
