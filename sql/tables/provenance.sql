-- One row per input of this build.
create table provenance (
    source varchar not null,
    kind varchar not null,
    name varchar not null,
    import_number integer,
    decks integer,
    as_of date,
    fetched_at timestamp not null,
    sha256 varchar not null,
    licence varchar
);

comment on table provenance is
    'One row per input of this build: a download, a crawled source, or a source''s part of an imported file.';
comment on column provenance.source is
    'Whose data it is: as in decks.source, a publisher, or aliases for imported names of cards.';
comment on column provenance.kind is
    'How it came: download, crawl, import, or earlier for what was stored before imports were logged.';
comment on column provenance.name is
    'The download or file, never with its folder. Many files of one kind are one input.';
comment on column provenance.import_number is 'The number that remove and undo know it by.';
comment on column provenance.decks is 'How many decks came from it, rejected ones too.';
comment on column provenance.as_of is 'Its own date, or that of its newest deck.';
comment on column provenance.fetched_at is 'When it, or its newest deck, was stored, in UTC.';
comment on column provenance.sha256 is
    'Of the file as it came; of several files'' sorted checksums; or of a crawl''s decks.';
comment on column provenance.licence is 'The licence or terms of the source, where they are known.';
