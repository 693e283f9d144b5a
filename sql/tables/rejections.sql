-- One row per stored deck that was left out.
create table rejections (
    source varchar not null,
    source_id varchar not null,
    reason varchar not null,
    detail varchar not null
);

comment on table rejections is 'One row per stored deck that was left out.';
comment on column rejections.source is 'The site or corpus that the deck came from.';
comment on column rejections.source_id is
    'Its id there. With source, the key that lasts from build to build.';
comment on column rejections.reason is
    'The first rule broken: unknown_card, commander, size, colour, singleton or duplicate.';
comment on column rejections.detail is 'What is wrong, naming the card.';
