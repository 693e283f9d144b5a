-- What do decks with Swamps and no Islands play more than other decks that could?
-- One row per spell, for the top ten. Put any cards of your own in the two lists.
select card, chosen.decks, chosen.share, card_shares.share as usual_share
from played_with(['Swamp'], without := ['Island']) as chosen
join card_shares using (format, card)
join cards on cards.name = card
where format = 'commander' and not is_land
order by chosen.share - card_shares.share desc, card
limit 10;
