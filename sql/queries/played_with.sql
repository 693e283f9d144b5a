-- One row: how many decks meet the conditions, and for each of their cards but basic lands
-- (card, decks, decks expected). The expectation comes from the decks' peers, identity by identity:
-- the decks of the same dates and, where cards are among the conditions, of the same commander.
with decks_in_order as (
    select
        bit_decks.identity,
        position,
        ($since is null and $until is null) or deck_id in (
            select deck_id from internal.deck_entries
            where ($since is null or played >= $since) and ($until is null or played <= $until)
        ) as in_window,
        coalesce(commander = $commander, true) as is_led
    from bit_decks
    join decks using (deck_id)
    where bit_decks.format = $format
),

scopes as (
    select
        identity,
        string_agg(in_window::integer, '' order by position)::bit as in_window,
        string_agg((in_window and is_led)::integer, '' order by position)::bit as in_scope
    from decks_in_order
    group by identity
),

conditions as (
    select
        identity,
        count(*) filter (list_contains($wanted, card)) as cards_found,
        bit_and(bits) filter (list_contains($wanted, card)) as play_all,
        bit_or(bits) filter (list_contains($unwanted, card)) as play_any
    from card_bitsets
    where format = $format and card in (select unnest($wanted || $unwanted))
    group by identity
),

masks as materialized (
    select
        identity,
        in_scope & coalesce(play_all, in_scope) & coalesce(~play_any, in_scope) as chosen,
        if(len($wanted || $unwanted) > 0, in_scope, in_window) as peers
    from scopes
    left join conditions using (identity)
    where coalesce(cards_found, 0) = len($wanted)
),

played as (
    select
        card,
        sum(bit_count(bits & chosen))::integer as decks,
        sum(bit_count(bits & peers) * bit_count(chosen) / bit_count(peers)) as expected
    from card_bitsets
    join (from masks where bit_count(chosen) > 0) using (identity)
    where format = $format
    group by card
)

select
    (select coalesce(sum(bit_count(chosen)), 0) from masks) as deck_count,
    list((card, decks, round(expected, 6)) order by decks desc, card) as cards
from played
where decks > 0 and card not in (select name from cards where is_basic);
