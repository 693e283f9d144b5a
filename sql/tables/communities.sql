-- One row per card in a partition's synergy graph.
create table communities (
    format varchar not null,
    identity varchar not null,
    card varchar not null,
    community integer not null,
    name varchar not null,
    share double not null
);

comment on table communities is 'One row per card in a partition''s synergy graph.';
comment on column communities.format is 'commander, cedh or duel.';
comment on column communities.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column communities.card is 'Full name of the card.';
comment on column communities.community is 'Its Louvain community; 0 is the largest.';
comment on column communities.name is 'The community''s theme, or else its key cards.';
comment on column communities.share is
    'The card''s share of the weighted evidence that the graph rests on.';
