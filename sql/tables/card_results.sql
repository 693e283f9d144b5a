-- One row per commander and card that only some of its entries play: how they finished.
create table card_results (
    format varchar not null,
    commander varchar not null,
    card varchar not null,
    effect double not null,
    effect_low double not null,
    effect_high double not null,
    is_sure boolean not null,
    raw_effect double not null,
    standard_error double not null,
    entries_with integer not null,
    entries_without integer not null,
    first_month date,
    last_month date
);

comment on table card_results is
    'One row per commander and card that only some of its entries play: how they finished.';
comment on column card_results.format is 'commander, cedh or duel.';
comment on column card_results.commander is 'As in decks.';
comment on column card_results.card is 'The card''s name.';
comment on column card_results.effect is
    'raw_effect, drawn towards 0 as far as chance explains it. Rank by this.';
comment on column card_results.effect_low is
    'Lower end of an interval. All of a format''s intervals hold together, with 95% confidence.';
comment on column card_results.effect_high is 'Upper end of that interval.';
comment on column card_results.is_sure is 'Whether the interval excludes 0.';
comment on column card_results.raw_effect is
    'How much more of the field an entry with the card beat than one without, in the same month.';
comment on column card_results.standard_error is
    'That of raw_effect, allowing for players who return.';
comment on column card_results.entries_with is
    'Entries with the card, in the months that have entries both with and without it.';
comment on column card_results.entries_without is 'Entries without it, in those months.';
comment on column card_results.first_month is 'First day of the first of those months.';
comment on column card_results.last_month is 'First day of the last.';
