-- One row per name that matched no card.
create table unresolved_names (
    name varchar not null,
    decks integer not null,
    suggestion varchar
);

comment on table unresolved_names is 'One row per name that matched no card.';
comment on column unresolved_names.name is 'As the source spelled it.';
comment on column unresolved_names.decks is 'Decks that have it.';
comment on column unresolved_names.suggestion is
    'The closest card name, if one is close. It is never applied.';
