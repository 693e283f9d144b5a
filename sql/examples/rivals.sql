-- Which popular spells of the same colours keep out of each other's casual decks?
-- One row per pair, for the ten that fall furthest short of the meetings that chance would give.
-- Cards that can be commanders are left out: they are rivals by the rules.
with pairs as (
    select
        format,
        identity,
        card_a,
        card_b,
        together,
        round(a.decks * b.share)::integer as expected
    from influence
    join (select format, identity, card as card_a, decks from popularity) as a
        using (format, identity, card_a)
    join (select format, identity, card as card_b, share from popularity) as b
        using (format, identity, card_b)
    where
        format = 'commander'
        and lift < 0.5
        and card_a in (select name from cards where not (is_land or can_lead))
        and card_b in (select name from cards where not (is_land or can_lead))
)

select identity, card_a, card_b, together, expected
from pairs
order by expected - together desc, identity, card_a, card_b
limit 10;
