-- One row for $theme, or for every theme if that is null, with the themes that the same decks follow.
with links as (
    select theme_a as theme, theme_b as other, correlation from theme_links
    union all
    select theme_b, theme_a, correlation from theme_links
),

related as (select theme, list(other order by correlation desc, other) as related from links group by theme)

select
    theme,
    share,
    stability,
    coalesce(related, []) as related,
    if(exists (from edhrec_commanders), 'both', 'decks') as rests_on
from themes
left join related using (theme)
where $theme is null or theme = $theme
