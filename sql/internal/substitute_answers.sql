-- One row per format and card that it may offer as a substitute.
create table internal.substitute_answers (
    format varchar not null,
    card_id integer not null,
    -- The number by which internal.likeness refers to the card. It is the same in every format.
    position integer not null,
    -- What the card's popularity adds to its likeness.
    bonus float not null
);
