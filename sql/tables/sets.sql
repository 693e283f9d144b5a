-- One row per set that MTGJSON lists.
create table sets (
    set_code varchar not null,
    name varchar,
    released date,
    type varchar
);

comment on table sets is 'One row per set that MTGJSON lists.';
comment on column sets.set_code is 'MTGJSON''s code, such as MH3.';
comment on column sets.name is 'The set''s name.';
comment on column sets.released is
    'Its release date. A set that keeps growing, such as Secret Lair, has its first.';
comment on column sets.type is 'MTGJSON''s type, such as expansion, commander or promo.';
