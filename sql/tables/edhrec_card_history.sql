-- One row per card and issue of EDHREC's counts in which it is played.
create view edhrec_card_history as
select cards.name as card, totals.day, totals.decks, totals.decks / totals.allowed_decks as share
from internal.edhrec_card_totals as totals
join cards using (card_id);

comment on view edhrec_card_history is
    'One row per card and issue of EDHREC''s counts in which it is played.';
comment on column edhrec_card_history.card is 'Full name of the card.';
comment on column edhrec_card_history.day is 'The date of the issue.';
comment on column edhrec_card_history.decks is 'The decks that hold it, under any commander.';
comment on column edhrec_card_history.share is 'Their share of the decks whose colours allow it.';
