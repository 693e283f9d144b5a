-- One row per model of the user's that this build could not make, or parquet file in its way.
create table internal.model_problems (
    problem varchar not null
);

comment on table internal.model_problems is
    'One row per model of the user''s that this build could not make, or parquet file in its way.';
comment on column internal.model_problems.problem is 'The file, a model''s line, and what is wrong.';
