-- One row: how many decks meet the conditions, and for each of their cards but basic lands
-- (card, decks, decks expected). The expectation comes from the decks' peers, identity by identity:
-- the decks of the same dates and, where cards are among the conditions, of the same commander.
with peers as materialized (
    select
        deck_id,
        identity,
        coalesce(commander = $commander, true)
        and deck_id in (select deck_id from decks_with($wanted, without := $unwanted)) as is_chosen
    from decks
    where
        format = $format
        and (len($wanted || $unwanted) = 0 or coalesce(commander = $commander, true))
        and (
            ($since is null and $until is null) or deck_id in (
                select deck_id from internal.deck_entries
                where ($since is null or played >= $since) and ($until is null or played <= $until)
            )
        )
),

-- An identity goes by its first deck from here on, since numbers are quicker to group by.
identities as (
    select identity, min(deck_id) as first_id, count_if(is_chosen) as chosen, count(*) as peer_count
    from peers
    group by identity
    having chosen > 0
),

by_identity as (
    select first_id, card_id, count_if(is_chosen) as decks, count(*) as peer_decks
    from internal.deck_card_ids
    join (from peers join identities using (identity)) using (deck_id)
    group by first_id, card_id
),

played as (
    select card_id, sum(decks)::integer as decks, sum(peer_decks * chosen / peer_count) as expected
    from by_identity
    join identities using (first_id)
    group by card_id
)

select
    (select coalesce(sum(chosen), 0) from identities) as deck_count,
    list((name, decks, round(expected, 6)) order by decks desc, name) as cards
from played
join cards using (card_id)
where decks > 0 and not is_basic;
