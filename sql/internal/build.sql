-- One row: what this build was made from.
create table internal.build (
    fingerprint varchar not null,
    raw_decks integer not null,
    is_invented boolean not null
);

comment on table internal.build is 'One row: what this build was made from.';
comment on column internal.build.fingerprint is 'A hash of its cards, decks and code.';
comment on column internal.build.raw_decks is 'Decks in the raw store.';
comment on column internal.build.is_invented is 'Whether they are the demo''s.';
