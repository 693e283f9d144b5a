-- One row per model of the user's that this build could not make, or parquet file in its way.
create table internal.model_problems (
    problem varchar not null
);
