-- One row per word that leads to a theme. Where two are spelled alike, the lower rank counts.
create table internal.theme_words (
    rank integer not null,
    word varchar not null,
    theme varchar not null
);
