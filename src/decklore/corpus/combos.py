"""The known combos of a build."""

import msgspec

from decklore.decks.combos import ComboIndex
from decklore.store.published.database import Database


def load_combo_index(database: Database) -> ComboIndex | None:
    """None if the build had no download from Commander Spellbook."""
    rows = database.rows("select content from internal.combo_index")
    return msgspec.msgpack.decode(rows[0][0], type=ComboIndex) if rows else None
