-- One row: which release's tables these are.
create table internal.tables_version (
    -- Raised whenever questions need something that earlier builds lack.
    version integer not null
);
