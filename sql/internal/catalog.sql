-- One row: every card and spelling, in a form that loads at once.
create table internal.catalog (
    content blob not null
);

comment on table internal.catalog is
    'One row: every card and spelling, in a form that loads at once.';
comment on column internal.catalog.content is 'The catalog, as MessagePack.';
