-- One row per commander with tournament entries: how it fared, with 95% Wilson intervals.
create temporary macro wilson(successes, trials, z) as
    (successes + z * z / 2 + z * sqrt(successes * (trials - successes) / trials + z * z / 4))
    / (trials + z * z);

create table commander_results as
with entries as (
    select
        decks.format,
        decks.commander,
        results.wins,
        results.losses,
        results.draws,
        results.wins is not null and results.losses is not null as has_record,
        results.standing <= ceil(results.event_size / 4) as in_top_quarter
    from tournament_results as results
    join decks using (deck_id)
),

totals as (
    select
        format,
        commander,
        count(*)::integer as entries,
        sum(wins) filter (has_record)::integer as wins,
        sum(losses) filter (has_record)::integer as losses,
        sum(coalesce(draws, 0)) filter (has_record)::integer as draws,
        nullif(sum(wins + losses + coalesce(draws, 0)), 0)::double as matches,
        nullif(count(in_top_quarter), 0)::integer as placed,
        count(*) filter (in_top_quarter)::double as top_quarters
    from entries
    group by format, commander
)

select
    format,
    commander,
    entries,
    wins,
    losses,
    draws,
    wins / matches as win_rate,
    round(wilson(wins, matches, -1.959964), 9) as win_rate_low,
    round(wilson(wins, matches, 1.959964), 9) as win_rate_high,
    sum(wins) over whole_format / sum(matches) over whole_format as format_win_rate,
    placed,
    top_quarters / placed as top_quarter_rate,
    round(wilson(top_quarters, placed, -1.959964), 9) as top_quarter_low,
    round(wilson(top_quarters, placed, 1.959964), 9) as top_quarter_high,
    sum(top_quarters) over whole_format / sum(placed) over whole_format as format_top_quarter_rate
from totals
window whole_format as (partition by format)
order by format, commander;

comment on table commander_results is
    'One row per commander with tournament entries: how it fared, with 95% Wilson intervals.';
comment on column commander_results.format is 'commander, cedh or duel.';
comment on column commander_results.commander is 'As in decks.';
comment on column commander_results.entries is 'Its rows in tournament_results.';
comment on column commander_results.wins is 'Matches won; null if no entry has a record.';
comment on column commander_results.losses is 'Matches lost.';
comment on column commander_results.draws is 'Matches drawn.';
comment on column commander_results.win_rate is 'wins / (wins + losses + draws).';
comment on column commander_results.win_rate_low is 'Lower end of its interval. Rank by this.';
comment on column commander_results.win_rate_high is 'Upper end of its interval.';
comment on column commander_results.format_win_rate is
    'The same rate for all commanders together. Sources that list only top finishes raise both.';
comment on column commander_results.placed is
    'Entries with a standing and an event size; null if there are none.';
comment on column commander_results.top_quarter_rate is
    'The share of those that finished in the top quarter of their event.';
comment on column commander_results.top_quarter_low is 'Lower end of its interval.';
comment on column commander_results.top_quarter_high is 'Upper end of its interval.';
comment on column commander_results.format_top_quarter_rate is
    'The same rate for all commanders together.';
