-- One row per table or view that a stage fills: what its rows were made from.
create table internal.table_versions (
    name varchar not null,
    -- A hash of the stage's inputs and of the code. While it stays the same, so do the rows.
    version varchar not null
);
