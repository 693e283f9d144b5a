"""How a commander is built."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from decklore.advice.evidence import ENOUGH_DECKS, Norm
from decklore.cards.card import Card
from decklore.corpus.cards import LEAST_DECKS, ban_list
from decklore.corpus.norms import commander_norms
from decklore.decks.commanders import commander_label, commander_problem
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.resources import query
from decklore.store.database import Database


class Pick(Struct):
    card: str
    decks: int
    eligible_decks: int
    inclusion: float
    synergy: float
    is_banned: bool


class Slot(Struct):
    card: str
    quantity: int
    type: str


class Build(Struct):
    decks: int
    share: float
    cards: list[str]


class Pairing(Struct):
    commander: str
    decks: int


class Results(Struct):
    entries: int
    wins: int | None
    losses: int | None
    draws: int | None
    win_rate: float | None
    win_rate_low: float | None
    win_rate_high: float | None
    format_win_rate: float | None
    placed: int | None
    top_quarter_rate: float | None
    top_quarter_low: float | None
    top_quarter_high: float | None
    format_top_quarter_rate: float | None


class CommanderProfile(Struct):
    format: str
    commander: str
    identity: str
    decks: int
    near_precons: int
    caution: str | None
    cards: list[Pick] = []
    synergy_cards: list[Pick] = []
    average_deck: list[Slot] = []
    norms: list[Norm] = []
    builds: list[Build] = []
    results: Results | None = None
    pairings: list[Pairing] = []
    """The pairs that a single commander is also part of."""


_ASKED = "format = $format and ($commander is null or commander = $commander)"

_COUNTS = """
    select commander, mode(identity order by identity), count(*) as decks, count(precon)
    from decks where format = ? group by commander order by decks desc, commander
"""
_BUILDS = f"""
    select commander, decks, share, cards from commander_builds where {_ASKED}
    order by commander, build
"""
_RESULTS = f"""
    select commander, {", ".join(Results.__struct_fields__)} from commander_results where {_ASKED}
"""


def commander_profile(
    database: Database, format: str, commanders: Sequence[Card], limit: int = 20
) -> CommanderProfile:
    """For a commander without decks too."""
    label = commander_label(commanders)
    profile = commander_profiles(database, format, label, limit).get(label)
    if profile is None:
        pairings = _pairings(database.rows(_COUNTS, [format]))[label]
        if not pairings and (problem := commander_problem(commanders)):
            raise InputError(problem)
        identity = Deck(commanders, {}).identity
        caution = (
            "It leads only with a partner." if pairings else _no_decks(database, format, label)
        )
        return CommanderProfile(format, label, identity, 0, 0, caution, pairings=pairings)
    return profile


def commander_profiles(
    database: Database, format: str, commander: str | None = None, limit: int = 20
) -> dict[str, CommanderProfile]:
    """Of one value of `decks.commander`, or of all, most played first."""
    asked = {"format": format, "commander": commander}
    is_banned, ranked = ban_list(database, format), {"limit": limit, "least_decks": LEAST_DECKS}

    def pick(card: str, decks: int, eligible: int, inclusion: float, synergy: float) -> Pick:
        return Pick(card, decks, eligible, inclusion, synergy, is_banned(card))

    likeliest, distinctive = (
        database.grouped(pick, query("commander_cards"), asked | ranked | {"by_synergy": by})
        for by in (False, True)
    )
    average_decks = database.grouped(Slot, query("commander_average_decks"), asked)
    builds = database.grouped(Build, _BUILDS, asked)
    results = {label: Results(*row) for label, *row in database.rows(_RESULTS, asked)}
    norms = commander_norms(database, format, commander)
    counts = database.rows(_COUNTS, [format])
    pairings = _pairings(counts)
    return {
        label: CommanderProfile(
            format,
            label,
            identity,
            decks,
            near_precons,
            _caution(decks, near_precons),
            likeliest[label],
            distinctive[label],
            average_decks[label],
            norms.get(label, []),
            builds[label],
            results.get(label),
            pairings[label],
        )
        for label, identity, decks, near_precons in counts
        if commander in (None, label)
    }


def _pairings(counts: list[tuple[str, str, int, int]]) -> dict[str, list[Pairing]]:
    pairings = defaultdict(list)
    for label, _, decks, _ in counts:
        if " + " in label:
            for name in label.split(" + "):
                pairings[name].append(Pairing(label, decks))
    return pairings


def _caution(decks: int, near_precons: int) -> str | None:
    if decks < ENOUGH_DECKS:
        return f"With under {ENOUGH_DECKS} decks, this shows a few players' tastes and little more."
    if 2 * near_precons > decks:
        return "Most of these decks are close to a precon. They count for less in the rankings."
    return None


def _no_decks(database: Database, format: str, label: str) -> str:
    elsewhere = database.rows(
        "select format, count(*) from decks where commander = ? group by format order by format",
        [label],
    )
    others = " and ".join(f"{decks:,} in {other}" for other, decks in elsewhere)
    return f"It leads no {format} deck here" + (f", but {others}." if others else ".")
