-- How often each commander plays $card, or each card if that is null. If $rests_on is given, only
-- the commanders with that kind of evidence are included.
select card, commander, decks, counted_decks, inclusion, inclusion_low, estimated_inclusion, rests_on
from internal.commander_rates
where format = $format
    and ($card is null or card = $card)
    and ($rests_on is null or rests_on = $rests_on)
    and not is_repeat
