-- The combos of the commander $name, or of every commander if that is null: those that its decks
-- hold, and those in its colours that it is a part of. The text of listed_combos.sql is appended to
-- complete the query.
with leaders as (
    select commander, identity, string_split(commander, ' + ') as members
    from (
        select commander, identity from decks where format = $format
        union
        select commander, identity from edhrec_commanders where $format = 'commander'
    )
    where $name is null or commander = $name
),

required as (
    select combo_id, list(card) as commanders
    from combo_cards
    where must_be_commander
    group by combo_id
),

found as (
    select commander, combo_id, count(*) as decks
    from deck_combos
    join decks using (deck_id)
    where format = $format and commander in (select commander from leaders)
    group by commander, combo_id
    union all
    select commander, combo_id, 0
    from (select *, unnest(members) as card from leaders) as leading_cards
    join combo_cards using (card)
    join combos using (combo_id)
    left join required using (combo_id)
    where translate(combos.identity, leading_cards.identity || 'C', '') = ''
        and list_has_all(members, coalesce(commanders, []))
),

candidates as (
    select commander as name, combo_id, max(decks) as decks from found group by commander, combo_id
),
