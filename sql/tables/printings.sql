-- One row per card and set that has it, however many versions of it the set has.
create table printings (
    card varchar not null,
    set_code varchar not null,
    rarity varchar,
    released date,
    is_new boolean not null
);

comment on table printings is
    'One row per card and set that has it, however many versions of it the set has.';
comment on column printings.card is 'The card''s name.';
comment on column printings.set_code is 'The set, as in sets.';
comment on column printings.rarity is
    'Its lowest rarity in the set, such as common or mythic; null if the card list has none.';
comment on column printings.released is
    'The printing''s own date, or else its set''s, but never before the card''s first release.';
comment on column printings.is_new is
    'Whether the card first came out in this set, or in another on the same day.';
