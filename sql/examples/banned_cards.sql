-- Which cards that Commander now bans are still in the corpus's decks?
-- One row per card, for the top ten.
select card, count(*) as decks, max(updated) as last_seen
from deck_cards
join decks using (deck_id)
join cards on cards.name = card
where format in ('commander', 'cedh') and commander_legality = 'banned'
group by card
order by decks desc, card
limit 10;
