-- One row per reason for rejecting a deck, with its commonest detail.
with details as (select reason, detail, count(*) as decks from rejections group by all)

select reason, sum(decks)::int as decks, first(detail order by decks desc, detail) as detail
from details
group by reason
order by decks desc, reason
