-- One row per precon, of $identity or of any. One that a player's earlier copy stands for has no
-- deck of its own.
with copies as (
    select source_id as name, deck_id, identity, true as is_own from decks where source = $source
    union all
    select precon, arg_min(deck_id, (weight, deck_id)), arg_min(identity, (weight, deck_id)), false
    from decks
    where precon is not null
    group by precon
)

select name, arg_max(deck_id, is_own) as deck_id
from copies
where coalesce(identity = $identity, true)
group by name
order by name
