-- How often each commander plays each card. Every command and page reads that rate from here.
create macro internal.inclusion_low(decks, counted_decks) as greatest(
    (decks + 1.96 ^ 2 / 2 - 1.96 * sqrt(decks * (1 - decks / counted_decks) + 1.96 ^ 2 / 4))
    / (counted_decks + 1.96 ^ 2),
    0
);

comment on macro internal.inclusion_low is
    'The lower end of the 95% Wilson interval of decks / counted_decks.';

-- The build chooses the evidence, in `described_by_edhrec`, and records it with each average deck.
create view internal.edhrec_described as
select commander, commanders, identity, decks, counts_from, counts_decks
from edhrec_commanders
where commander in (
    select commander from average_decks where rests_on = 'edhrec' and type = 'Commander'
);

comment on view internal.edhrec_described is
    'One row per commander or pair that EDHREC''s counts describe, in place of its casual decks.';
comment on column internal.edhrec_described.commander is 'As in edhrec_commanders.';
comment on column internal.edhrec_described.commanders is 'As in edhrec_commanders.';
comment on column internal.edhrec_described.identity is 'As in edhrec_commanders.';
comment on column internal.edhrec_described.decks is 'As in edhrec_commanders.';
comment on column internal.edhrec_described.counts_from is 'As in edhrec_commanders.';
comment on column internal.edhrec_described.counts_decks is 'As in edhrec_commanders.';

-- Each identity gets one bit, so that millions of rows are checked without comparing text.
create view internal.identity_bits as
select identity, 1::bigint << row_number() over (order by identity) as identity_bit
from partitions
where format = 'commander';

-- The two sides of EDHREC's counts are stored, or every question would work them out again.
create table internal.described_leaders as
with allowed_identities as (
    select deck.identity, bit_or(card.identity_bit) as allowed_bits
    from internal.identity_bits as deck
    join internal.identity_bits as card on translate(card.identity, deck.identity || 'C', '') = ''
    group by deck.identity
)

select
    commander,
    counts_from,
    counts_decks,
    counted.card_id as counts_id,
    first_leader.card_id as first_id,
    last_leader.card_id as last_id,
    allowed_bits,
    bit_or(allowed_bits) over (
        partition by counts_from order by described.decks desc, commander
        rows between unbounded preceding and 1 preceding
    ) as allowed_by_more_played
from internal.edhrec_described as described
join allowed_identities using (identity)
join cards as counted on counted.name = counts_from
join cards as first_leader on first_leader.name = described.commanders[1]
join cards as last_leader on last_leader.name = described.commanders[-1]
order by commander;

create table internal.counted_cards as
select card_id, name, is_basic, identity_bit, share
from cards
join internal.identity_bits using (identity)
join edhrec_shares on card = name
order by card_id;

create view internal.commander_rates as
with rates as (
    select
        format,
        commander,
        card,
        is_basic,
        'decks' as rests_on,
        commander as counts_from,
        false as is_repeat,
        decks,
        eligible_decks as counted_decks,
        inclusion,
        null::double as estimated_inclusion,
        synergy
    from commander_cards
    join cards on name = card
    where card not in string_split(commander, ' + ')
        and (format, commander) not in (select ('commander', commander) from internal.described_leaders)

    union all

    select
        'commander' as format,
        commander,
        name as card,
        is_basic,
        'edhrec' as rests_on,
        counts_from,
        identity_bit & coalesce(allowed_by_more_played, 0) != 0 as is_repeat,
        decks,
        greatest(counts_decks, decks) as counted_decks,
        decks / counted_decks as inclusion,
        decks / eligible_decks as estimated_inclusion,
        inclusion - share as synergy
    from internal.edhrec_card_ids
    join internal.described_leaders using (counts_id)
    join internal.counted_cards using (card_id)
    where card_id not in (first_id, last_id)
        -- The counts of a commander that has partners hold cards of all their colours.
        and identity_bit & allowed_bits != 0
)

select
    format,
    commander,
    card,
    is_basic,
    rests_on,
    counts_from,
    is_repeat,
    decks,
    counted_decks,
    inclusion,
    internal.inclusion_low(decks, counted_decks) as inclusion_low,
    estimated_inclusion,
    synergy
from rates;

comment on view internal.commander_rates is
    'One row per commander and card that it plays, from the evidence chosen for that commander.';
comment on column internal.commander_rates.format is 'commander, cedh or duel.';
comment on column internal.commander_rates.commander is 'As in decks.';
comment on column internal.commander_rates.card is 'Full name of the card. It is never the commander itself.';
comment on column internal.commander_rates.is_basic is 'Whether the card is a basic land.';
comment on column internal.commander_rates.rests_on is
    'decks for a row of commander_cards, or edhrec for one of edhrec_cards.';
comment on column internal.commander_rates.counts_from is
    'The commander whose row this is in that table. EDHREC counts a pair under one of its two.';
comment on column internal.commander_rates.is_repeat is
    'Whether a more played commander or pair has the same row of edhrec_cards.';
comment on column internal.commander_rates.decks is 'The decks that hold the card.';
comment on column internal.commander_rates.counted_decks is
    'The eligible stored decks, or all the decks that EDHREC counted.';
comment on column internal.commander_rates.inclusion is 'decks / counted_decks.';
comment on column internal.commander_rates.inclusion_low is 'The lower end of its 95% interval.';
comment on column internal.commander_rates.estimated_inclusion is
    'As in edhrec_cards. It is null for stored decks, whose dates are known.';
comment on column internal.commander_rates.synergy is 'Inclusion minus the card''s usual share.';
