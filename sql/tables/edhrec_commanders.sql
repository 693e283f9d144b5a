-- One row per commander or pair in EDHREC's counts.
create table edhrec_commanders (
    commander varchar not null,
    commanders varchar[] not null,
    identity varchar not null,
    decks integer not null,
    counts_from varchar,
    counts_decks integer,
    creatures double,
    instants double,
    sorceries double,
    artifacts double,
    enchantments double,
    battles double,
    planeswalkers double,
    nonbasic_lands double,
    basic_lands double,
    lands double
);

comment on table edhrec_commanders is 'One row per commander or pair in EDHREC''s counts.';
comment on column edhrec_commanders.commander is 'As in decks.';
comment on column edhrec_commanders.commanders is 'Full name of each commander.';
comment on column edhrec_commanders.identity is 'Its colour identity.';
comment on column edhrec_commanders.decks is
    'Its decks on EDHREC; 0 for a commander that leads only in pairs.';
comment on column edhrec_commanders.counts_from is
    'The commander in edhrec_cards whose rows stand for it. For a pair, one of the two.';
comment on column edhrec_commanders.counts_decks is
    'The decks behind those rows: that commander''s, alone and in the pairs filed under it.';
comment on column edhrec_commanders.creatures is 'Mean number of creatures in its decks.';
comment on column edhrec_commanders.instants is 'Mean number of instants in its decks.';
comment on column edhrec_commanders.sorceries is 'Mean number of sorceries in its decks.';
comment on column edhrec_commanders.artifacts is 'Mean number of artifacts in its decks.';
comment on column edhrec_commanders.enchantments is 'Mean number of enchantments in its decks.';
comment on column edhrec_commanders.battles is 'Mean number of battles in its decks.';
comment on column edhrec_commanders.planeswalkers is 'Mean number of planeswalkers in its decks.';
comment on column edhrec_commanders.nonbasic_lands is 'Mean number of nonbasic lands in its decks.';
comment on column edhrec_commanders.basic_lands is 'Mean number of basic lands in its decks.';
comment on column edhrec_commanders.lands is 'Mean number of lands in its decks.';
