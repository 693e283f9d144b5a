-- One row, or none without Commander Spellbook: every combo, in a form that loads at once.
create table internal.combo_index (
    -- A ComboIndex as MessagePack.
    content blob not null using compression uncompressed
);
