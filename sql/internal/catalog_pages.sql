-- One row per page of the catalog: every card and spelling, in a form that loads a part at a time.
create table internal.catalog_pages (
    page integer not null,
    -- Compressed, every page would have to be unpacked to reach one.
    content blob not null using compression uncompressed
);

comment on table internal.catalog_pages is
    'One row per page of the catalog: every card and spelling, in a form that loads a part at a time.';
comment on column internal.catalog_pages.page is 'Its number, from 0.';
comment on column internal.catalog_pages.content is 'Its cards and names, as MessagePack.';
