-- For $commander, or all if that is null: the average deck, in the order in which it is shown.
select commander, card, quantity, type
from average_decks
where format = $format and ($commander is null or commander = $commander)
order by commander, type <> 'Commander', type = 'Basic land', type = 'Land', type, card
