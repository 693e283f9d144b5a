-- One row per card and tag of Scryfall Tagger.
create table card_tags (
    card varchar not null,
    tag varchar not null
);

comment on table card_tags is 'One row per card and tag of Scryfall Tagger.';
comment on column card_tags.card is 'Full name of the card.';
comment on column card_tags.tag is
    'As in tags. A card with a tag also has every tag above that one.';
