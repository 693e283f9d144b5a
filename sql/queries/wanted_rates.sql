-- One row per commander and card of $cards that it plays.
select commander, counts_from, rests_on, inclusion, inclusion_low, estimated_inclusion, synergy
from internal.commander_rates
where format = $format and list_contains($cards, card)
