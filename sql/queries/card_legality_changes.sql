-- Each change in the legality of $name, or of every card if that is null, the latest first.
select card, format, day, legality
from legality_history
where $name is null or card = $name
qualify legality != lag(legality) over (partition by card, format order by day)
order by card, day desc, format
