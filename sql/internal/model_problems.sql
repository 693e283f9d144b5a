-- One row per model of the user's that this build could not make.
create table internal.model_problems (
    problem varchar not null
);

comment on table internal.model_problems is
    'One row per model of the user''s that this build could not make.';
comment on column internal.model_problems.problem is 'Its file, the line and what is wrong.';
