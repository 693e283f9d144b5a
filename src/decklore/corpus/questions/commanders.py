"""Answers `decklore commander`: which cards a commander's decks play, and how they do."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from decklore.advice.context import ENOUGH_DECKS, Norm
from decklore.cards.card import OTHER_ROLES, ROLES, Card
from decklore.corpus.questions.cards import ban_list, top_rows
from decklore.corpus.questions.results import (
    CardResults,
    Matchups,
    commander_card_results,
    commander_matchups,
)
from decklore.corpus.questions.themes import commander_themes
from decklore.corpus.sample import HAS_PLACE, HAS_RECORD, Sample, samples_by
from decklore.decks.commanders import commander_label, commander_problem
from decklore.decks.rules import Deck
from decklore.decks.theme_share import ThemeShare
from decklore.errors import InputError
from decklore.resources import query
from decklore.store.published.database import Database

LEAST_ELIGIBLE_DECKS = 10
"""A new card is listed once this many of a commander's decks, or most of them, could play it."""


class Pick(Struct):
    """How often the commander's decks play one card."""

    card: str
    decks: int
    eligible_decks: int
    """The decks that `inclusion` is a share of. For EDHREC, these are all that it counted."""
    inclusion: float
    estimated_inclusion: float | None
    """EDHREC's rate corrected for the card's age and colours, or None for stored decks."""
    synergy: float
    is_banned: bool


class Slot(Struct):
    """One line of a commander's average deck."""

    card: str
    quantity: int
    type: str


class DistinctBuild(Struct):
    """One way to build the commander: the cards that mark it, and the decks that follow it."""

    decks: int
    share: float
    cards: list[str]
    name: str


class Pairing(Struct):
    """A pair of commanders, with its number of stored decks and of decks on EDHREC."""

    commander: str
    decks: int
    edhrec_decks: int


class Results(Struct):
    """A commander's tournament results, from the table `commander_results`."""

    entries: int
    """Its entries at known events. Each rate rests on those that its own sample describes."""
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
    win_rate_sample: Sample | None = None
    top_quarter_sample: Sample | None = None


class CommanderProfile(Struct):
    """Everything that `decklore commander` and the commander's page show for one format."""

    format: str
    commander: str
    identity: str
    decks: int
    near_precons: int
    edhrec_decks: int
    rests_on: str
    """The evidence behind the cards, the average deck and the norms: `decks` or `edhrec`."""
    caution: str | None
    cards: list[Pick] = []
    synergy_cards: list[Pick] = []
    average_deck: list[Slot] = []
    norms: list[Norm] = []
    builds: list[DistinctBuild] = []
    results: Results | None = None
    pairings: list[Pairing] = []
    """The pairs that a single commander is also part of."""
    usual_pair: str | None = None
    """For a commander that is played only in pairs, the pair whose average deck this is.

    `decks` and `edhrec_decks` then count all the decks that it leads, with any partner.
    """
    themes: list[ThemeShare] = []
    matchups: Matchups | None = None
    card_results: CardResults | None = None
    sample: Sample | None = None
    """Its stored lists and their entries."""


class _DeckCounts(NamedTuple):
    commander: str
    identity: str
    decks: int
    near_precons: int
    edhrec_decks: int
    counts_from: str | None
    counts_decks: int | None
    rests_on_edhrec: bool


_ASKED = "format = $format and ($commander is null or commander = $commander)"

_BUILDS = f"""
    select commander, decks, share, cards, name from commander_builds where {_ASKED}
    order by commander, build
"""
_RESULT_COLUMNS = [name for name in Results.__struct_fields__ if not name.endswith("_sample")]
_RESULTS = f"""
    select commander, {", ".join(_RESULT_COLUMNS)}
    from commander_results where {_ASKED}
"""


def commander_profile(
    database: Database, format: str, commanders: Sequence[Card], limit: int = 20
) -> CommanderProfile:
    """Return one commander's or pair's profile. If it has no decks, the caution says why."""
    label = commander_label(commanders)
    profile = commander_summaries(database, format, label, limit).get(label)
    if profile is None:
        if problem := commander_problem(commanders):
            raise InputError(problem)
        identity = Deck(commanders, {}).identity
        caution = _no_decks(database, format, label)
        return CommanderProfile(format, label, identity, 0, 0, 0, "decks", caution)
    asked = {"format": format, "commander": profile.usual_pair or label, "rests_on": None}
    slots = [Slot(*row[1:]) for row in database.rows(query("commander_average_decks"), asked)]
    if profile.usual_pair:
        return replace(profile, average_deck=slots)
    ranked = asked | {"limit": top_rows(database, limit), "least_eligible": LEAST_ELIGIBLE_DECKS}
    is_banned = ban_list(database, format)
    picks: dict[bool, list[Pick]] = {False: [], True: []}
    for _, by_synergy, card, *figures in database.rows(query("commander_cards"), ranked):
        decks, eligible_decks, inclusion, estimate, synergy = figures
        picks[by_synergy].append(
            Pick(card, decks, eligible_decks, inclusion, estimate, synergy, is_banned(card))
        )
    return replace(
        profile,
        cards=picks[False][:limit],
        synergy_cards=picks[True][:limit],
        average_deck=slots,
        norms=commander_norms(database, format, label).get(label, []),
    )


def commander_summaries(
    database: Database, format: str, commander: str | None, limit: int
) -> dict[str, CommanderProfile]:
    """Return the profile of `commander`, or of every commander if it is None, most played first.

    The lists of cards, the average deck and the norms are left empty.
    """
    asked = {"format": format, "commander": commander}
    counts, is_banned = _counts(database, format, commander), ban_list(database, format)
    if not counts:
        return {}
    builds = database.grouped(DistinctBuild, _BUILDS, asked)
    samples, recorded, placed = (
        samples_by(database, "commander", format, commander, condition)
        for condition in ("true", HAS_RECORD, HAS_PLACE)
    )
    results = {
        label: replace(
            Results(*row), win_rate_sample=recorded.get(label), top_quarter_sample=placed.get(label)
        )
        for label, *row in database.rows(_RESULTS, asked)
    }
    pairings, themes = _pairings(counts), commander_themes(database, commander)
    matchups = commander_matchups(database, format, commander, limit)
    card_results = commander_card_results(database, format, commander, limit)
    by_label = {one.commander: one for one in counts}
    profiles = {
        label: CommanderProfile(
            format,
            label,
            one.identity,
            one.decks,
            one.near_precons,
            one.edhrec_decks,
            "edhrec" if one.rests_on_edhrec else "decks",
            _caution(one),
            builds=builds[label],
            results=results.get(label),
            pairings=pairings[label],
            themes=themes[label],
            matchups=matchups.get(label),
            card_results=card_results.get(label),
            sample=samples.get(label),
        )
        for label, one in by_label.items()
        if commander in (None, label) and (one.decks or one.rests_on_edhrec)
    }
    for name, pairs in pairings.items():
        alone = by_label.get(name)
        if pairs and commander in (None, name) and not _has_decks_alone(alone):
            usual = _usual_pair(pairs, is_banned)
            on_edhrec = sum(pair.edhrec_decks for pair in pairs)
            profiles[name] = CommanderProfile(
                format,
                name,
                database.catalog.require(name).identity,
                sum(pair.decks for pair in pairs) + (alone.decks if alone else 0),
                0,
                on_edhrec,
                "edhrec" if on_edhrec else "decks",
                "It is played with a partner, so the count is of all its pairs, and the average "
                f"deck is that of {usual}.",
                pairings=pairs,
                usual_pair=usual,
            )
    return profiles


def _has_decks_alone(counts: _DeckCounts | None) -> bool:
    """Say whether a commander's evidence is of decks that it leads without a partner.

    EDHREC files a pair's cards under one of the two, even if that one never leads alone.
    """
    if counts is None:
        return False
    return (counts.edhrec_decks if counts.rests_on_edhrec else counts.decks) > 0


def _usual_pair(pairs: list[Pairing], is_banned: Callable[[str], bool]) -> str:
    """Return the most played pair, and one with a banned card only if there is no other."""

    def rank(pair: Pairing) -> tuple[bool, int, int]:
        is_allowed = not any(map(is_banned, pair.commander.split(" + ")))
        return is_allowed, pair.edhrec_decks, pair.decks

    return max(pairs, key=rank).commander


def _counts(database: Database, format: str, commander: str | None) -> list[_DeckCounts]:
    """Count the decks of `commander` and of its pairs, or of every commander if it is None."""
    rows = database.rows(query("commander_counts"), {"format": format, "commander": commander})
    return [_DeckCounts(*row) for row in rows]


def _pairings(counts: list[_DeckCounts]) -> dict[str, list[Pairing]]:
    pairings = defaultdict(list)
    for one in counts:
        if " + " in one.commander:
            for name in one.commander.split(" + "):
                pairings[name].append(Pairing(one.commander, one.decks, one.edhrec_decks))
    return pairings


def _caution(counts: _DeckCounts) -> str | None:
    decks = (counts.counts_decks or 0) if counts.rests_on_edhrec else counts.decks
    if decks < ENOUGH_DECKS:
        return f"With under {ENOUGH_DECKS} decks, this shows a few players' tastes and little more."
    if counts.rests_on_edhrec and decks > counts.edhrec_decks:
        return (
            f"EDHREC counts {decks:,} decks of {counts.counts_from} together, whatever their "
            "second commander. Only the cards of these colours are shown."
        )
    if not counts.rests_on_edhrec and 2 * counts.near_precons > decks:
        return "Most of these decks are close to a precon. They count for less in the average deck."
    return None


def _no_decks(database: Database, format: str, label: str) -> str:
    elsewhere = database.rows(
        "select format, count(*) from decks where commander = ? group by format order by format",
        [label],
    )
    others = " and ".join(f"{decks:,} in {other}" for other, decks in elsewhere)
    return f"It leads no {format} deck here" + (f", but {others}." if others else ".")


def commander_norms(
    database: Database, format: str, commander: str | None, rests_on: str | None = None
) -> dict[str, list[Norm]]:
    """Return the norms of `commander`, or of every commander if it is None, by commander."""
    asked = {"format": format, "commander": commander, "rests_on": rests_on}
    found = database.grouped(_norm, query("commander_norms"), asked)
    return {label: _in_order(norms) for label, norms in found.items()}


def deck_norms(database: Database, format: str, identity: str, commander: str) -> dict[str, Norm]:
    """Return a deck's norms by role: its commander's, else its colours', else its format's."""
    asked = {"format": format, "identity": identity, "commander": commander}
    norms = [_norm(*row) for row in database.rows(query("deck_norms"), asked)]
    return {norm.role: norm for norm in _in_order(norms)}


def _norm(role: str, decks: int, mean: float, deviation: float) -> Norm:
    return Norm(role, decks, mean, max(int(mean - deviation + 0.5), 0), int(mean + deviation + 0.5))


def _in_order(norms: list[Norm]) -> list[Norm]:
    return sorted(norms, key=lambda norm: (ROLES + OTHER_ROLES).index(norm.role))
