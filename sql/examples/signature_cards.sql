-- What sets the most played commanders' decks apart from others in their colours?
-- One row per commander, for the top three of each format.
with leaders as (
    select format, commander, count(*) as decks
    from decks
    group by format, commander
    qualify row_number() over (partition by format order by count(*) desc, commander) <= 3
)

select
    format,
    commander,
    leaders.decks,
    list(card order by synergy desc, card)[:3] as signature_cards
from leaders
join commander_cards using (format, commander)
where not list_contains(string_split(commander, ' + '), card) and eligible_decks >= 20
group by format, commander, leaders.decks
order by format, leaders.decks desc, commander;
