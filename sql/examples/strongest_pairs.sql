-- Which two spells belong together most in each colour identity of casual Commander?
-- One row per identity.
select partitions.name as colours, card_a, card_b, together, influence, lift
from strong_pairs
join partitions using (format, identity)
where format = 'commander' and not is_land_pair
qualify row_number() over (partition by identity order by strength desc, card_a, card_b) = 1
order by strength desc, colours;
