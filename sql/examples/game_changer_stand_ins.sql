-- What could replace each Game Changer in a deck that must do without them?
-- One row per Game Changer, with its best substitute that needs no further colour.
select card, other as stand_in, score
from similar_cards
join cards as original on original.name = card
join cards as substitute on substitute.name = other
where
    format = 'commander'
    and original.is_game_changer
    and not substitute.is_game_changer
    and list_has_all(
        string_split(original.identity || 'C', ''), string_split(substitute.identity, '')
    )
qualify row_number() over (partition by card order by rank) = 1
order by score desc, card;
