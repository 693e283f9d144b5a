-- As wanted_in_decks.sql, from EDHREC's counts.
select leaders.commander, counts_from, counts.decks, eligible_decks, share as usual_share
from edhrec_commanders as leaders
join edhrec_cards as counts on counts.commander = counts_from
join edhrec_shares using (card)
join cards on cards.name = card
where
    list_contains($cards, card)
    -- The counts of a commander that has partners hold cards of all their colours.
    and translate(cards.identity, leaders.identity || 'C', '') = ''
