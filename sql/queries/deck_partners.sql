-- One row per card of the deck and partner that the deck lacks, best first. Twins do the same job,
-- so they are no partners.
with partners as (
    select card, other, score, together, rank
    from synergies
    where format = $format and relation = 'partners' and rank <= $worst_rank
),

both_ways as (
    select card, other, score, together, rank from partners
    union all
    select other, card, score, together, rank from partners
),

links as (
    select
        card,
        other,
        max(score) as score,
        max(together) as together,
        if(count(*) = 2, max(rank), $worst_rank + 1) as mutual_rank
    from both_ways
    where card in (select unnest($names)) and other not in (select unnest($names))
    group by card, other
)

select
    links.card,
    other,
    score,
    together,
    mutual_rank,
    mine.decks,
    mine.share,
    theirs.decks as other_decks,
    theirs.share as other_share
from links
join card_shares as mine on mine.format = $format and mine.card = links.card
join card_shares as theirs on theirs.format = $format and theirs.card = other
order by score desc, links.card, other
