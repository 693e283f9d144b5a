-- One row per card and format in which it was banned, restricted or unbanned since the build before.
with legalities as (
    select name, 'commander' as format, earlier.commander_legality as before, cards.commander_legality as after
    from cards
    join internal.previous_cards as earlier using (name)

    union all

    select name, 'duel', earlier.duel_legality, cards.duel_legality
    from cards
    join internal.previous_cards as earlier using (name)
)

select name as card, format, before, after
from legalities
-- Every new set turns hundreds of cards from not_legal to legal, which is no news.
where before != after and (before, after) != ('not_legal', 'legal')
order by format, after, name
