-- One row per count of the build before this one, as queries/build_counts.sql gives them.
create table internal.previous_counts (
    built_at timestamp not null,
    -- What is counted: source, rejection, unknown name, format, commander or card.
    kind varchar not null,
    -- A rejection's source, or a commander's or card's format. Otherwise empty.
    scope varchar not null,
    name varchar not null,
    decks integer not null
);
