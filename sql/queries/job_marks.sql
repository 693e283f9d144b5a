-- One row per mark among $marks, as cards/jobs.toml writes them, with the cards that have it.
with tag_marks as (
    select tag, '#' || unnest(list_append(aliases, tag)) as mark from tags
),

tag_counts as (
    select card as name, count(*) as tags from card_tags group by card
),

marks as (
    select mark, card_id
    from tag_marks
    join card_tags using (tag)
    join cards on name = card
    where list_contains($marks, mark)
    union all
    select function, unnest(card_ids) from internal.card_functions where list_contains($marks, function)
    union all
    select unnest(types || subtypes), card_id from cards
    union all
    select 'Permanent', card_id from cards where not list_has_any(types, ['Instant', 'Sorcery'])
    union all
    select 'untagged', card_id from cards left join tag_counts using (name) where coalesce(tags, 0) < $fewest_tags
)

select mark, list(card_id) from marks where list_contains($marks, mark) group by mark
