-- The chance of `hits` or fewer of `copies` cards among `draws` from a deck of `deck_size`.
-- Null if the sizes are impossible.
create macro hypergeom_at_most(hits, deck_size, copies, draws) as
    hypergeom_at_least(draws - hits, deck_size, deck_size - copies, draws);

comment on macro hypergeom_at_most is
    'The chance of hits or fewer of copies cards among draws from a deck of deck_size.';
