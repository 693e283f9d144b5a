"""How many cards of each role a commander's decks play."""

from msgspec import Struct

from decklore.store.database import Database

_ROLE_ORDER = "list_position(['land', 'ramp', 'draw', 'removal', 'wipe'], role)"


class Norm(Struct):
    role: str
    decks: int
    mean: float
    low: int
    """With `high`, one standard deviation either side: about two decks in three."""
    high: int


_COLUMNS = """
    role, decks, mean,
    greatest(round(mean - deviation), 0)::integer, round(mean + deviation)::integer
"""


def commander_norms(
    database: Database, format: str, commander: str | None
) -> dict[str, list[Norm]]:
    """Of one commander or of all, each in the identity that most of its decks have."""
    return database.grouped(
        Norm,
        f"""
        select commander, {_COLUMNS}
        from role_norms
        where format = $format and commander = coalesce($commander, commander)
        qualify row_number() over (partition by commander, role order by decks desc, identity) = 1
        order by commander, {_ROLE_ORDER}
        """,
        {"format": format, "commander": commander},
    )


def closest_norms(database: Database, format: str, identity: str, commander: str) -> list[Norm]:
    """The commander's if it has decks; else its identity's; else the format's."""
    rows = database.rows(
        f"""
        select {_COLUMNS}
        from role_norms
        where format = $format
            and coalesce(identity = $identity, true)
            and coalesce(commander = $commander, true)
        qualify row_number() over (partition by role order by commander, identity) = 1
        order by {_ROLE_ORDER}
        """,
        {"format": format, "identity": identity, "commander": commander},
    )
    return [Norm(*row) for row in rows]
