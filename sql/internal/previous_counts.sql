-- One row per count of the build before this one, as queries/build_counts.sql gives them.
create table internal.previous_counts (
    built_at timestamp not null,
    kind varchar not null,
    scope varchar not null,
    name varchar not null,
    decks integer not null
);

comment on table internal.previous_counts is 'One row per count of the build before this one.';
comment on column internal.previous_counts.built_at is 'When that build was made, in UTC.';
comment on column internal.previous_counts.kind is
    'What is counted: source, rejection, unknown name, format, commander or card.';
comment on column internal.previous_counts.scope is
    'A rejection''s source, or a commander''s or card''s format. Otherwise empty.';
comment on column internal.previous_counts.name is 'The source, reason, name, format, commander or card.';
comment on column internal.previous_counts.decks is 'How many decks.';
