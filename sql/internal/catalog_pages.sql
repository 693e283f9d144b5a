-- Three rows: every card and spelling, the translations, and the aliases of aliases.tsv.
create table internal.catalog_pages (
    page integer not null,
    -- Its pages are compressed already.
    content blob not null using compression uncompressed
);
