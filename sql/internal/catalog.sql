-- One row: every card and every spelling of its name, for looking cards up in Python.
create table internal.catalog (
    -- A Catalog as MessagePack, without the aliases of aliases.tsv.
    content blob not null using compression uncompressed,
    -- The aliases that aliases.tsv had, for a database that is copied out of its folder.
    own_aliases blob not null
);
