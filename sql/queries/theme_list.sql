-- One row per identity of $identities and theme, with the theme's share of that identity's decks. A
-- null among them stands for all decks.
with asked as (select unnest($identities::varchar[]) as identity),

totals as (
    select identity, nullif(sum(decks), 0) as all_decks
    from (select distinct identity, commander, decks from commander_themes)
    group by identity
),

own_shares as (
    select identity, theme, sum(share * decks) / all_decks as share
    from commander_themes
    join totals using (identity)
    group by identity, theme, all_decks
),

allowed as (
    select asked.identity, card.identity as card_identity
    from asked
    join (select distinct identity from cards) as card
        on asked.identity is null or translate(card.identity, asked.identity || 'C', '') = ''
),

ranked_cards as (
    select theme, card, identity as card_identity, row_number() over (order by weight desc, card) as rank
    from theme_cards
    join cards on name = card
),

key_cards as (
    select identity, theme, min_by(card, rank, $key_cards) as key_cards
    from ranked_cards
    join allowed using (card_identity)
    group by identity, theme
)

select
    asked.identity,
    themes.theme,
    if(asked.identity is null, themes.share, coalesce(round(own_shares.share, 6), 0)) as listed_share,
    stability,
    coalesce(key_cards, []) as key_cards
from asked
cross join themes
left join own_shares on own_shares.identity = asked.identity and own_shares.theme = themes.theme
left join key_cards
    on key_cards.identity is not distinct from asked.identity and key_cards.theme = themes.theme
order by listed_share desc, themes.theme
