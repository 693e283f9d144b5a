-- The chance of exactly `hits` of `copies` cards among `draws` from a deck of `deck_size`.
-- Null if the sizes are impossible.
create macro hypergeom(hits, deck_size, copies, draws) as
    case
        when copies not between 0 and deck_size or draws not between 0 and deck_size then null
        when hits + deck_size + copies + draws is null then null
        when hits < 0 or hits > copies or hits > draws or copies + draws > deck_size + hits then 0
        when copies in (0, deck_size) or draws in (0, deck_size) then 1
        else exp(
            lgamma(copies + 1) - lgamma(hits + 1) - lgamma(copies - hits + 1)
            + lgamma(deck_size - copies + 1) - lgamma(draws - hits + 1)
            - lgamma(deck_size + hits - copies - draws + 1)
            - lgamma(deck_size + 1) + lgamma(draws + 1) + lgamma(deck_size - draws + 1)
        )
    end;

comment on macro hypergeom is
    'The chance of exactly hits of copies cards among draws from a deck of deck_size.';
