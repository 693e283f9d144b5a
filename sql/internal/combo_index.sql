-- One row, or none without Commander Spellbook: every combo, in a form that loads at once.
create table internal.combo_index (
    -- Its pages are compressed already.
    content blob not null using compression uncompressed
);
