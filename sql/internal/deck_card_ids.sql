-- One row per group of a deck's cards that have the same copies and role. Read it through deck_cards.
-- Most of a deck is one group, so this is a third of the work of storing a row for each card.
create table internal.deck_card_groups (
    deck_id integer not null,
    card_ids integer[] not null,
    -- Copies of each; null where the source records none.
    quantity smallint,
    is_commander boolean not null
);

create view internal.deck_card_ids as
select deck_id, unnest(card_ids) as card_id, quantity, is_commander
from internal.deck_card_groups;
