-- Three rows: every card and spelling, the translations, and the aliases of aliases.tsv.
create table internal.catalog_pages (
    page integer not null,
    -- Its pages are compressed already.
    content blob not null using compression uncompressed
);

comment on table internal.catalog_pages is
    'Three rows: every card and spelling, the translations, and the aliases of aliases.tsv.';
comment on column internal.catalog_pages.page is '0 for the cards, 1 for the translations, 2 for the aliases.';
comment on column internal.catalog_pages.content is 'MessagePack; the first two rows in compressed pages that are unpacked one at a time.';
