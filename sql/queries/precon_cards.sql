-- One row per deck of $deck_ids: its cards, basic lands aside.
select list(card_id)
from internal.deck_card_ids
where deck_id in (select unnest($deck_ids))
    and card_id not in (select card_id from cards where is_basic)
group by deck_id
