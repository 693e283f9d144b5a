-- One row per theme, with its share of the decks of $identity, or of all decks if that is null.
with own as (
    select commander, theme, share, decks from commander_themes where identity = $identity
),

own_shares as (
    select
        theme,
        sum(share * decks)
        / (select nullif(sum(decks), 0) from (select distinct commander, decks from own)) as share
    from own
    group by theme
),

key_cards as (
    select theme, list(card order by weight desc, card)[:$key_cards] as key_cards
    from theme_cards
    join cards on name = card
    where $identity is null or identity = 'C' or list_has_all(split($identity, ''), split(identity, ''))
    group by theme
)

select
    theme,
    if($identity is null, themes.share, coalesce(round(own_shares.share, 6), 0)) as listed_share,
    stability,
    coalesce(key_cards, []) as key_cards
from themes
left join own_shares using (theme)
left join key_cards using (theme)
order by listed_share desc, theme
