-- One row: this build.
create table build_info (
    version varchar not null,
    built_at timestamp not null,
    settings varchar not null
);

comment on table build_info is 'One row: this build.';
comment on column build_info.version is 'The release of decklore that made it.';
comment on column build_info.built_at is 'When it was made, in UTC.';
comment on column build_info.settings is 'The folder''s settings as JSON, without any address.';
