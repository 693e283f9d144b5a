-- The combos that each commander or pair of $names is a part of and has the colours for, as if no
-- deck held any. The text of listed_combos.sql is appended to complete the query.
with named as (
    select commander, string_split(commander, ' + ') as members
    from (select unnest($names::varchar[]) as commander)
),

leading_cards as (
    select commander, members, card, string_agg(identity, '') over (partition by commander) as colours
    from (select *, unnest(members) as card from named)
    join cards on name = card
),

required as (
    select combo_id, list(card) as commanders
    from combo_cards
    where must_be_commander
    group by combo_id
),

candidates as (
    select distinct commander as name, combo_id, 0 as decks
    from leading_cards
    join combo_cards using (card)
    join combos using (combo_id)
    left join required using (combo_id)
    where translate(combos.identity, colours || 'C', '') = ''
        and list_has_all(members, coalesce(commanders, []))
),
