-- One row per pair of frequent cards. Read it through influence.
create table internal.influence_ids (
    -- Enums, because compressing millions of repeated strings would take most of the build.
    format enum ('cedh', 'commander', 'duel') not null,
    identity enum (
        'B', 'BG', 'BR', 'BRG', 'C', 'G', 'R', 'RG', 'U', 'UB', 'UBG', 'UBR', 'UBRG', 'UG', 'UR',
        'URG', 'W', 'WB', 'WBG', 'WBR', 'WBRG', 'WG', 'WR', 'WRG', 'WU', 'WUB', 'WUBG', 'WUBR',
        'WUBRG', 'WUG', 'WUR', 'WURG'
    ) not null,
    card_a_id integer not null,
    card_b_id integer not null,
    together integer not null,
    influence double not null,
    lift double not null
);

comment on table internal.influence_ids is
    'One row per pair of frequent cards. Read it through influence.';
comment on column internal.influence_ids.format is 'commander, cedh or duel.';
comment on column internal.influence_ids.identity is
    'Colour identity of the decks, in WUBRG order; C for none.';
comment on column internal.influence_ids.card_a_id is 'The lower card_id.';
comment on column internal.influence_ids.card_b_id is 'The higher card_id.';
comment on column internal.influence_ids.together is 'Decks that hold both.';
comment on column internal.influence_ids.influence is
    'How much more often the two meet than their shared neighbours predict; 0 if they never meet.';
comment on column internal.influence_ids.lift is 'P(both) / (P(card_a) * P(card_b)).';
