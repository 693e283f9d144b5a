-- Which spells does each format play most, among the decks that could?
-- One row per format and card: its top five.
select format, card, card_shares.decks, share
from card_shares
join cards on cards.name = card
where not is_land and eligible_decks >= 100
qualify row_number() over (partition by format order by share desc, card) <= 5
order by format, share desc, card;
