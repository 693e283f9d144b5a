-- Do dearer commanders get more lands, and how often are the lands there on time?
-- One row per format and commander's mana value, with 20 or more decks.
select
    format,
    commander_mana_value,
    count(*) as decks,
    round(avg(lands), 1) as lands,
    round(avg(commander_on_curve), 3) as on_curve
from deck_odds
join decks using (deck_id)
group by format, commander_mana_value
having count(*) >= 20
order by format, commander_mana_value;
