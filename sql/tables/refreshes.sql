-- One row per step of an earlier refresh.
create table refreshes (
    started_at timestamp not null,
    step varchar not null,
    outcome varchar not null,
    seconds double not null
);

comment on table refreshes is
    'One row per step of an earlier refresh. The file has those that ended before its build; decklore sql also shows later ones.';
comment on column refreshes.started_at is 'When the refresh began, in UTC. All its steps share it.';
comment on column refreshes.step is 'The source that was crawled, or build, report or status.';
comment on column refreshes.outcome is 'ok, failed or interrupted.';
comment on column refreshes.seconds is 'How long the step took. Sources are crawled side by side.';
