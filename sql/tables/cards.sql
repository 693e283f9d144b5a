-- One row per card.
create table cards (
    card_id integer not null,
    name varchar not null,
    identity varchar not null,
    mana_value double not null,
    mana_cost varchar not null,
    back_cost varchar not null,
    turn integer,
    type_line varchar not null,
    rules_text varchar not null,
    released date,
    layout varchar not null,
    supertypes varchar[] not null,
    types varchar[] not null,
    subtypes varchar[] not null,
    keywords varchar[] not null,
    power varchar,
    toughness varchar,
    produces varchar not null,
    roles varchar[] not null,
    other_roles varchar[] not null,
    commander_legality varchar not null,
    duel_legality varchar not null,
    can_lead boolean not null,
    is_game_changer boolean not null,
    is_land boolean not null,
    is_basic boolean not null,
    oracle_id varchar,
    price_usd double,
    price_eur double,
    scryfall_id varchar,
    mtgo_id varchar
);

comment on table cards is 'One row per card.';
comment on column cards.card_id is 'Position in name order, from 0. It changes with the card list.';
comment on column cards.name is 'Full name as MTGJSON has it, faces joined by //.';
comment on column cards.identity is 'Colour identity in WUBRG order; C for none.';
comment on column cards.mana_value is 'Mana value.';
comment on column cards.mana_cost is 'Mana cost of the front, or of both halves of a split card.';
comment on column cards.back_cost is
    'Mana cost of an adventure or of a modal card''s back; else empty.';
comment on column cards.turn is
    'Mana value of its cheapest face castable from hand, or else of its suspend cost, and at least 1. Null for a land.';
comment on column cards.type_line is 'Type line of each face, joined by //.';
comment on column cards.rules_text is
    'Rules text of each face, with a line holding // between them.';
comment on column cards.released is 'Release date of its first set; null without a set list.';
comment on column cards.layout is 'MTGJSON''s layout, such as normal, split or modal_dfc.';
comment on column cards.supertypes is 'Supertypes of the front, such as Legendary.';
comment on column cards.types is 'Card types of the front, such as Creature.';
comment on column cards.subtypes is 'Subtypes of the front, such as Elf.';
comment on column cards.keywords is 'Keyword abilities and actions.';
comment on column cards.power is 'Power of the front, as printed.';
comment on column cards.toughness is 'Toughness of the front, as printed.';
comment on column cards.produces is 'Mana that it makes or, as a land, fetches: letters of WUBRGC.';
comment on column cards.other_roles is 'Any of tutor, counterspell, protection and recursion.';
comment on column cards.roles is
    'Any of land, ramp, draw, removal and wipe: by Scryfall''s tags, or by its text if it has none.';
comment on column cards.commander_legality is 'legal, banned or not_legal.';
comment on column cards.duel_legality is
    'The same for Duel Commander, or restricted: banned only as commander.';
comment on column cards.can_lead is 'Whether it can be a commander by itself.';
comment on column cards.is_game_changer is 'Whether it is on the Game Changers list.';
comment on column cards.is_land is 'Whether the front is a land.';
comment on column cards.is_basic is 'Whether it is a basic land.';
comment on column cards.oracle_id is 'Scryfall''s Oracle id.';
comment on column cards.price_usd is
    'Retail price in dollars of its cheapest paper printing that is legal to play; null if unknown.';
comment on column cards.price_eur is 'The same in euros.';
comment on column cards.scryfall_id is
    'Scryfall''s id of one printing, for its picture; null if the card list was imported.';
comment on column cards.mtgo_id is
    'Magic Online''s number for one printing; null if it has none or the card list was imported.';
