-- One row per card and partner that most of the card's decks also play.
select card, other
from synergies
join card_shares using (format, card)
where format = $format
    and relation = 'partners'
    and decks >= $fewest_decks
    and together >= $least_share * decks
