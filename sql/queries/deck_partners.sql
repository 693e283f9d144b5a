-- One row per card of the deck and partner of it, best first. Twins do the same job, so are left out.
select
    there.card,
    there.other,
    there.score,
    there.together,
    greatest(there.rank, coalesce(back.rank, 99)) as mutual_rank,
    mine.decks,
    mine.share,
    theirs.decks as other_decks,
    theirs.share as other_share
from synergies as there
join card_shares as mine on mine.format = $format and mine.card = there.card
join card_shares as theirs on theirs.format = $format and theirs.card = there.other
left join synergies as back
    on back.format = $format and back.card = there.other and back.other = there.card
where there.format = $format
    and there.card in (select unnest($names))
    and there.relation = 'partners'
    and there.rank <= $worst_rank
order by there.score desc, there.card, there.other
