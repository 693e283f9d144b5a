-- One row per group of a deck's cards that have the same copies and role. Read it through deck_cards.
-- Most of a deck is one group, so this is a third of the work of storing a row for each card.
create table internal.deck_card_groups (
    deck_id integer not null,
    card_ids integer[] not null,
    quantity smallint,
    is_commander boolean not null
);

comment on table internal.deck_card_groups is
    'One row per group of a deck''s cards that have the same copies and role. Read it through deck_cards.';
comment on column internal.deck_card_groups.deck_id is 'The deck, as in decks.';
comment on column internal.deck_card_groups.card_ids is 'The cards, as in cards.';
comment on column internal.deck_card_groups.quantity is
    'Copies of each; null where the source records none.';
comment on column internal.deck_card_groups.is_commander is 'Whether they lead the deck.';

create view internal.deck_card_ids as
select deck_id, unnest(card_ids) as card_id, quantity, is_commander
from internal.deck_card_groups;

comment on view internal.deck_card_ids is 'One row per card in a deck. Read it through deck_cards.';
comment on column internal.deck_card_ids.deck_id is 'The deck, as in decks.';
comment on column internal.deck_card_ids.card_id is 'The card, as in cards.';
comment on column internal.deck_card_ids.quantity is 'Copies; null where the source records none.';
comment on column internal.deck_card_ids.is_commander is 'Whether it leads the deck.';
