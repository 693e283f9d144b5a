-- One row per commander and card played with it, basic lands aside: what rankings sort by.
create table internal.commander_picks (
    format varchar not null,
    commander varchar not null,
    card_id integer not null,
    chance float not null,
    usual_chance float not null
);

comment on table internal.commander_picks is
    'One row per commander and card played with it, basic lands aside: what rankings sort by.';
comment on column internal.commander_picks.format is 'commander, cedh or duel.';
comment on column internal.commander_picks.commander is 'As in decks.';
comment on column internal.commander_picks.card_id is 'The card, as in cards.';
comment on column internal.commander_picks.chance is
    'Inclusion by decks.weight, with ten made-up decks at usual_chance.';
comment on column internal.commander_picks.usual_chance is
    'Its weighted share of the format''s eligible decks, with ten made-up decks without it.';
