-- The chance of `hits` or more of `copies` cards among `draws` from a deck of `deck_size`.
-- Null if the sizes are impossible.
create macro hypergeom_at_least(hits, deck_size, copies, draws) as (
    -- The odd names keep clear of the caller's columns, which the arguments may mention.
    select case when total_ > 1 - 1e-12 then 1 else total_ end
    from (
        select sum(hypergeom(hits_, deck_size, copies, draws) * (hits_ >= hits)::integer) as total_
        from (select unnest(generate_series(0, least(copies, draws)::bigint)) as hits_)
    )
);

comment on macro hypergeom_at_least is
    'The chance of hits or more of copies cards among draws from a deck of deck_size.';
