"""The known combos of a build."""

import msgspec

from decklore.decks.combos import ComboIndex
from decklore.store.database import Database


def load_combo_index(database: Database) -> ComboIndex | None:
    """None if the build had no download from Commander Spellbook."""
    rows = database.rows("select content from internal.combo_index")
    if rows and rows[0][0][2:8] == b"combos":
        # Until every build writes the pages.
        from decklore.cards.pages import pack

        fields = [("combos", list[msgspec.Raw]), ("by_card", dict[int, msgspec.Raw])]
        old = msgspec.msgpack.decode(rows[0][0], type=msgspec.defstruct("Whole", fields))
        combos, by_card = msgspec.structs.astuple(old)
        return ComboIndex(pack(combos), by_card)
    return msgspec.msgpack.decode(rows[0][0], type=ComboIndex) if rows else None
