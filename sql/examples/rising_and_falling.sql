-- Which cards have gained and lost most ground, beyond what chance and new commanders explain?
-- One row per card: the top three each way in each format with dated decks.
select format, direction, card, since, earlier_share, recent_share, within_commanders, is_banned
from card_trends
where direction <> 'steady'
qualify row_number() over (partition by format, direction order by abs(sure_change) desc, card) <= 3
order by format, sure_change desc, card;
