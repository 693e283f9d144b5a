-- One row per card: every card that is like it enough to be offered, for answers to filter.
create table internal.likeness (
    card_id integer not null,
    -- The exponent that turns likeness plus bonus into a score.
    power double not null,
    -- The format is in measures/similarity/likeness.py.
    entries blob not null
);
