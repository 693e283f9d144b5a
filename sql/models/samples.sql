-- Its fields are those of Python's `Sample`.
create macro internal.sample(deck_id_, event_id_, played_, source_) as {
    'lists': count(distinct deck_id_),
    'entries': count(*),
    'events': count(distinct event_id_),
    'entries_at_events': count(event_id_),
    'undated': count(*) - count(played_),
    'since': min(played_),
    'until': max(played_),
    'sources': coalesce(list_sort(list(distinct source_)), [])
};

comment on macro internal.sample is 'An aggregate over entries that says what they rest on.';

-- One row per format with decks. Every answer about a card states this, and it reads every deck.
create table internal.format_samples as
select format, internal.sample(deck_id, event_id, played, source) as figures
from internal.deck_entries
group by format;
