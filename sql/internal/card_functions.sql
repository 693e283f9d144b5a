-- One row per function that is read from rules text, such as "drains" or "drains on a death".
create table internal.card_functions (
    function varchar not null,
    card_ids integer[] not null
);
