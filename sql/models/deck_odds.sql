-- One row per deck with quantities: its chances of having lands on time, with no mulligan.
create table deck_odds as
with shapes as (
    select
        deck_id,
        library_size,
        lands,
        commander_mana_value,
        commander_turn,
        -- Add the turn to get the cards seen. Duel has two players, so the first skips a draw.
        if(is_duel, 6, 7) as head_start
    from internal.deck_shapes
),

-- A million decks have only a few thousand shapes between them.
chances as (
    select
        library_size,
        lands,
        commander_turn,
        head_start,
        hypergeom_at_least(2, library_size, lands, 7)
        - hypergeom_at_least(6, library_size, lands, 7) as two_to_five_lands,
        hypergeom_at_least(2, library_size, lands, head_start + 2) as land_drop_2,
        hypergeom_at_least(3, library_size, lands, head_start + 3) as land_drop_3,
        hypergeom_at_least(4, library_size, lands, head_start + 4) as land_drop_4,
        hypergeom_at_least(5, library_size, lands, head_start + 5) as land_drop_5,
        hypergeom_at_least(
            commander_turn, library_size, lands, head_start + commander_turn
        ) as commander_on_curve
    from (select distinct library_size, lands, commander_turn, head_start from shapes)
)

select
    deck_id,
    library_size,
    lands,
    commander_mana_value,
    two_to_five_lands,
    land_drop_2,
    land_drop_3,
    land_drop_4,
    land_drop_5,
    commander_on_curve
from shapes
join chances using (library_size, lands, commander_turn, head_start)
order by deck_id;

comment on table deck_odds is
    'One row per deck with quantities: its chances of having lands on time, with no mulligan. Turn 1 has a draw, except in duel.';
comment on column deck_odds.deck_id is 'The deck, as in decks.';
comment on column deck_odds.library_size is 'Cards shuffled: 99, or 98 with two commanders.';
comment on column deck_odds.lands is 'Those of them that can be played as lands, on either face.';
comment on column deck_odds.commander_mana_value is
    'Mana value of the commander, or of the cheaper of two.';
comment on column deck_odds.two_to_five_lands is 'Chance of 2 to 5 lands in the first seven cards.';
comment on column deck_odds.land_drop_2 is 'Chance of 2 or more lands by turn 2.';
comment on column deck_odds.land_drop_3 is 'Chance of 3 or more lands by turn 3.';
comment on column deck_odds.land_drop_4 is 'Chance of 4 or more lands by turn 4.';
comment on column deck_odds.land_drop_5 is 'Chance of 5 or more lands by turn 5.';
comment on column deck_odds.commander_on_curve is
    'Chance of N or more lands by turn N, where N is the earliest cards.turn of its commanders. Colours and ramp are ignored.';
