-- One row per role and commander, identity or format: how many such cards its decks play.
create table role_norms (
    format varchar not null,
    identity varchar,
    commander varchar,
    role varchar not null,
    decks integer not null,
    mean double not null,
    deviation double not null,
    rests_on varchar not null
);

comment on table role_norms is
    'One row per role and commander, identity or format: how many such cards its decks play.';
comment on column role_norms.format is 'commander, cedh or duel.';
comment on column role_norms.identity is 'Colour identity of the decks; null for the whole format.';
comment on column role_norms.commander is 'As in decks; null for a whole identity or format.';
comment on column role_norms.role is 'A role as in cards.roles or cards.other_roles.';
comment on column role_norms.decks is 'Decks counted.';
comment on column role_norms.mean is
    'By decks.weight, with five made-up decks of the next wider norm. Commanders are not counted.';
comment on column role_norms.deviation is
    'Standard deviation between decks, weighted and shrunk alike.';
comment on column role_norms.rests_on is
    'decks, or edhrec where the corpus has few decks of a commander that EDHREC''s counts know.';
