-- One row: which release's tables these are.
create table internal.tables_version (
    version integer not null
);

comment on table internal.tables_version is 'One row: which release''s tables these are.';
comment on column internal.tables_version.version is
    'Raised whenever questions need something that earlier builds lack.';
