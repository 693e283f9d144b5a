-- The most played cards of each identity in a format, basic lands aside.
select popularity.identity, card, decks, share, price_usd as price
from popularity
join cards on name = card
where format = $format and not is_basic
qualify row_number() over (partition by popularity.identity order by decks desc, card) <= $limit
order by decks desc, card
