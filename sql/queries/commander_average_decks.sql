-- The average deck of $commander, or of every commander if that is null, in the order of display. If
-- $rests_on is given, only the commanders with that kind of evidence are included.
select commander, card, quantity, type
from average_decks
where format = $format
    and ($commander is null or commander = $commander)
    and ($rests_on is null or rests_on = $rests_on)
order by commander, type <> 'Commander', type = 'Basic land', type = 'Land', type, card
