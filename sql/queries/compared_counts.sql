-- One row per count of $kind in either build. It follows `counts`, which is build_counts.sql.
select scope, name, coalesce(before.decks, 0), coalesce(after.decks, 0)
from (from internal.previous_counts where kind = $kind) as before
full join (from counts where kind = $kind) as after using (scope, name)
order by scope, name
