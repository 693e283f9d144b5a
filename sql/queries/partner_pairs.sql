-- One row per card and one of its best partners. Twins do the same job, so they are no partners.
with shares as (
    select card, card_id, decks, share
    from card_shares
    join cards on name = card
    where format = $format
)

select
    score,
    together,
    rank,
    mine.card_id,
    mine.decks,
    mine.share,
    theirs.card_id as other_id,
    theirs.decks as other_decks,
    theirs.share as other_share
from synergies
join shares as mine on mine.card = synergies.card
join shares as theirs on theirs.card = other
where format = $format and relation = 'partners' and rank <= $worst_rank
