-- One row per date or place that cannot be true, and that the other tables take for unknown.
create table impossible_values (
    source varchar not null,
    source_id varchar not null,
    field varchar not null,
    value varchar not null,
    reason varchar not null
);

comment on table impossible_values is
    'One row per date or place that cannot be true, and that the other tables take for unknown.';
comment on column impossible_values.source is 'The deck''s source; mtgjson for a card.';
comment on column impossible_values.source_id is 'The deck''s id there, or the card''s name.';
comment on column impossible_values.field is
    'updated or standing, as in decks; released, as in cards.';
comment on column impossible_values.value is 'What the source says.';
comment on column impossible_values.reason is 'Why it cannot be so.';
