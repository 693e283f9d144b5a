-- One row per accepted deck.
create table decks (
    deck_id integer not null,
    source varchar not null,
    source_id varchar not null,
    format varchar not null,
    identity varchar not null,
    commander varchar not null,
    companion varchar,
    updated date,
    as_of date,
    url varchar,
    event varchar,
    event_size integer,
    standing integer,
    last_standing integer,
    wins integer,
    losses integer,
    draws integer,
    swiss_rank integer,
    has_quantities boolean not null,
    has_banned_card boolean not null,
    precon varchar,
    weight double not null,
    lowest_bracket tinyint,
    price_usd double
);

comment on table decks is 'One row per accepted deck.';
comment on column decks.deck_id is 'Number of the deck within this build, from 0.';
comment on column decks.source is 'The site or corpus that the deck came from.';
comment on column decks.source_id is
    'Its id there. With source, the key that lasts from build to build.';
comment on column decks.format is 'commander, cedh or duel.';
comment on column decks.identity is 'The commanders'' colours in WUBRG order; C for none.';
comment on column decks.commander is 'The commanders'' names, sorted and joined by +.';
comment on column decks.companion is 'The companion, which is not among the hundred.';
comment on column decks.updated is 'The date that the source gives, if any and if possible.';
comment on column decks.as_of is
    'How new the deck is: its date or newest card, whichever is later; if undated, about as new as its source.';
comment on column decks.url is 'Link to the deck.';
comment on column decks.event is
    'The tournament of the list''s best finish. tournament_results has all its entries.';
comment on column decks.event_size is 'Players in the tournament.';
comment on column decks.standing is
    'Its final place there, or the first of a shared range; 1 is the winner.';
comment on column decks.last_standing is 'The last place of that range.';
comment on column decks.wins is 'Matches won there.';
comment on column decks.losses is 'Matches lost.';
comment on column decks.draws is 'Matches drawn.';
comment on column decks.swiss_rank is 'Place after the Swiss rounds, before any play-off.';
comment on column decks.has_quantities is 'False where the source lists names only.';
comment on column decks.has_banned_card is
    'Whether it holds a card that its format does not allow today.';
comment on column decks.precon is
    'The preconstructed deck of which it keeps 60% or more, basic lands aside.';
comment on column decks.weight is
    'How much it counts in advice: 1, falling to 0.1 for an unchanged precon.';
comment on column decks.lowest_bracket is
    'The lowest that its Game Changers, mass land denial, extra turns and known combos allow. Null in duel.';
comment on column decks.price_usd is
    'Dollars for its cards and companion, but for the five plain basic lands and cards with no price. Null without prices.';
