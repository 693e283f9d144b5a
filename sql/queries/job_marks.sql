-- One row per mark among $marks, as cards/jobs.toml writes them, with the cards that have it.
select mark, card_ids from internal.card_marks where list_contains($marks, mark)
union all
select 'untagged', coalesce(list(card_id), []) from internal.tag_counts where tags < $fewest_tags
