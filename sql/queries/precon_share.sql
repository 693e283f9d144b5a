-- One row: the largest share of a precon's cards, basic lands aside, that are among $card_ids.
with shares as (
    select avg((card_id in (select unnest($card_ids)))::integer) as share
    from internal.deck_card_ids
    where deck_id in (select unnest($deck_ids)) and card_id not in (select unnest($basic_ids))
    group by deck_id
)

select max(share) from shares
