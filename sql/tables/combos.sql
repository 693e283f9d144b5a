-- One row per combo in Commander Spellbook.
create table combos (
    combo_id varchar not null,
    identity varchar not null,
    size integer not null,
    bracket integer,
    commander_bracket integer,
    results varchar[] not null,
    templates varchar[] not null,
    prerequisites varchar not null,
    popularity bigint
);

comment on table combos is 'One row per combo in Commander Spellbook.';
comment on column combos.combo_id is 'Its id there.';
comment on column combos.identity is 'The colour identity of its named cards.';
comment on column combos.size is 'Its distinct named cards.';
comment on column combos.bracket is
    'The lowest bracket that suits it; null if it is banned or not rated.';
comment on column combos.commander_bracket is
    'The higher bracket that applies if one of its cards is the commander; else null.';
comment on column combos.results is 'What it does.';
comment on column combos.templates is 'The further cards that it takes, by kind.';
comment on column combos.prerequisites is 'What else must hold, in words, a line each.';
comment on column combos.popularity is 'The decks on EDHREC that hold it, by Spellbook''s count.';
