-- The cards named in $cards, most played first; with $leading, those that lead most decks first.
-- EDHREC's counts decide, then the corpus's Commander decks, then its other decks.
with plays as (
    select unnest(commanders) as card, 'edhrec' as format, decks as led, decks as played
    from edhrec_commanders
    union all
    select card, 'edhrec', 0, decks from edhrec_shares
    union all
    select unnest(string_split(commander, ' + ')), format, 1, 0 from decks where $leading
    union all
    select card, format, 0, decks from card_shares
)

select card
from unnest($cards) as asked (card)
left join plays using (card)
group by card
order by
    coalesce(sum(led) filter (format = 'edhrec' and $leading), 0) desc,
    coalesce(sum(led) filter (format = 'commander'), 0) desc,
    coalesce(sum(played) filter (format = 'edhrec'), 0) desc,
    coalesce(sum(played) filter (format = 'commander'), 0) desc,
    coalesce(sum(played), 0) desc,
    card
