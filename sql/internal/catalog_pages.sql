-- Two rows, in a form that is unpacked a page at a time: every card and spelling, then the translations.
create table internal.catalog_pages (
    page integer not null,
    -- Its pages are compressed already.
    content blob not null using compression uncompressed
);

comment on table internal.catalog_pages is
    'Two rows, in a form that is unpacked a page at a time: every card and spelling, then the translations.';
comment on column internal.catalog_pages.page is '0 for the cards, 1 for the translations.';
comment on column internal.catalog_pages.content is 'Compressed pages of MessagePack.';
