-- One row per tag, function and type, as cards/jobs.toml writes them, with the cards that have it.
create table internal.card_marks as
with tag_marks as (
    select tag, '#' || unnest(list_append(aliases, tag)) as mark from tags
),

marks as (
    select mark, card_id
    from tag_marks
    join card_tags using (tag)
    join cards on name = card
    union all
    select function, unnest(card_ids) from internal.card_functions
    union all
    select unnest(types || subtypes), card_id from cards
    union all
    select 'Permanent', card_id from cards where not list_has_any(types, ['Instant', 'Sorcery'])
)

select mark, list(card_id order by card_id) as card_ids
from marks
group by mark
order by mark;

-- One row per card: how many tags it has.
create table internal.tag_counts as
select card_id, count(tag)::integer as tags
from cards
left join card_tags on name = card
group by card_id
order by card_id;
