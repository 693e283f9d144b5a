-- One row per tag of Scryfall Tagger.
create table tags (
    tag varchar not null,
    aliases varchar[] not null
);

comment on table tags is 'One row per tag of Scryfall Tagger.';
comment on column tags.tag is 'Its present name.';
comment on column tags.aliases is 'Its other and former names.';
