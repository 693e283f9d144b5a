-- One row: what this build was made from.
create table internal.build (
    -- A hash of its cards, decks and code.
    fingerprint varchar not null,
    -- Decks in the raw store.
    raw_decks integer not null,
    -- Whether they are the demo's.
    is_invented boolean not null
);
