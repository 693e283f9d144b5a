-- One row per commander and card played with it on EDHREC.
create view edhrec_cards as
with leaders as (
    select distinct card_id as counts_id, name as commander, counts_decks
    from edhrec_commanders
    join cards on name = counts_from
),

played as (
    select card_id, card, share
    from edhrec_shares
    join cards on name = card
)

select
    commander,
    card,
    decks,
    eligible_decks,
    least(decks / counts_decks, 1) as inclusion,
    inclusion - share as synergy,
    decks / eligible_decks as estimated_inclusion
from internal.edhrec_card_ids
join leaders using (counts_id)
join played using (card_id);

comment on view edhrec_cards is 'One row per commander and card played with it on EDHREC.';
comment on column edhrec_cards.commander is
    'One card. Its rows mix its own decks with those of the pairs filed under it.';
comment on column edhrec_cards.card is 'Full name of the card.';
comment on column edhrec_cards.decks is 'The decks that hold the card.';
comment on column edhrec_cards.eligible_decks is
    'An estimate of the decks whose colours allow the card and that are not older than it.';
comment on column edhrec_cards.inclusion is
    'decks / counts_decks of edhrec_commanders, and at most 1.';
comment on column edhrec_cards.synergy is 'Inclusion minus the card''s share in edhrec_shares.';
comment on column edhrec_cards.estimated_inclusion is
    'decks / eligible_decks: an estimate of inclusion that allows for the card''s age and colours.';
