-- One row per frequent card that does not have a value for each frequent card after it.
select format, identity, card_id
from (
    select format, identity, card_id, len(together) as counts, len(influence) as ratios
    from internal.frequent_cards
)
qualify
    coalesce(counts, 0) <> row_number() over (partition by format, identity order by card_id desc) - 1
    or counts <> ratios
