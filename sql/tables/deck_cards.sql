-- One row per card in an accepted deck, commanders included.
create view deck_cards as
select
    deck_card_ids.deck_id,
    cards.name as card,
    deck_card_ids.quantity,
    deck_card_ids.is_commander
from internal.deck_card_ids
join cards using (card_id);

comment on view deck_cards is 'One row per card in an accepted deck, commanders included.';
comment on column deck_cards.deck_id is 'The deck, as in decks.';
comment on column deck_cards.card is 'Full name of the card.';
comment on column deck_cards.quantity is 'Copies; null where the source records none.';
comment on column deck_cards.is_commander is 'Whether it leads the deck.';
