-- The average decks of $commander and of its pairs, or of every commander if that is null, in the
-- order of display.
select commander, card, quantity, type
from average_decks
where format = $format
    and ($commander is null or commander = $commander or $commander in string_split(commander, ' + '))
order by commander, type <> 'Commander', type = 'Basic land', type = 'Land', type, card
