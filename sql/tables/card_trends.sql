-- One row per card: its last four quarters in card_history against the four before.
create table card_trends (
    format varchar not null,
    card varchar not null,
    since date not null,
    earlier_share double not null,
    recent_share double not null,
    change double not null,
    sure_change double not null,
    direction varchar not null,
    change_low double not null,
    change_high double not null,
    earlier_since date not null,
    until date not null,
    earlier_decks integer not null,
    earlier_eligible_decks integer not null,
    recent_decks integer not null,
    recent_eligible_decks integer not null,
    is_banned boolean not null,
    within_commanders double not null,
    within_low double,
    within_high double,
    commander_mix double not null
);

comment on table card_trends is
    'One row per card: its last four quarters in card_history against the four before.';
comment on column card_trends.format is 'commander, cedh or duel.';
comment on column card_trends.card is 'Full name of the card.';
comment on column card_trends.since is
    'Start of the recent period. With under eight quarters, each period has half of them.';
comment on column card_trends.earlier_share is 'Its share of eligible decks in the earlier period.';
comment on column card_trends.recent_share is 'The same in the recent period.';
comment on column card_trends.change is 'recent_share - earlier_share.';
comment on column card_trends.sure_change is
    'The value nearest 0 in the 99% interval of within_commanders. Rank by this.';
comment on column card_trends.direction is 'rising, falling or steady: the sign of sure_change.';
comment on column card_trends.change_low is 'Lower end of the 99% interval of change.';
comment on column card_trends.change_high is 'Upper end of that interval.';
comment on column card_trends.earlier_since is 'First day of the earlier period.';
comment on column card_trends.until is 'Last day of the recent period.';
comment on column card_trends.earlier_decks is 'Decks of the earlier period that hold the card, other than as commander.';
comment on column card_trends.earlier_eligible_decks is 'Those that could have.';
comment on column card_trends.recent_decks is 'The same in the recent period.';
comment on column card_trends.recent_eligible_decks is 'Those that could have.';
comment on column card_trends.within_commanders is
    'The part of change that comes from the same commanders playing it more or less often.';
comment on column card_trends.within_low is
    'Lower end of its 99% interval; null if no commander of both periods plays the card.';
comment on column card_trends.within_high is 'Upper end of that interval.';
comment on column card_trends.commander_mix is
    'The rest of change, which comes from which commanders were played.';
comment on column card_trends.is_banned is 'Whether its format does not allow it today.';
