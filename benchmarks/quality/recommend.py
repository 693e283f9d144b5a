"""Judge the recommender on decks and commanders that it has not seen."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from benchmarks.quality import baselines
from benchmarks.quality.common import Measure
from decklore.decks.record import PRECON_SOURCE
from decklore.measures.matrix import DeckMatrix, day_numbers, identity_masks, legal_cards
from decklore.measures.recommend.fit import fit_card_facts, fit_ranker, recommenders
from decklore.measures.recommend.lists import ListTable
from decklore.measures.recommend.model_data import ALLOWS

HIDDEN, SHOWN, SLIPPED = 10, 20, 5
CASUAL_DECKS, TOURNAMENT_DECKS, FEWEST_DECKS = 300, 150, 20
HIDDEN_DAYS = 150
"""To judge new cards, those of the counts' last days are hidden, with all later ones."""
CHANCES = (0.01, 0.03, 0.1, 0.3, 0.6, 1)


@dataclass(frozen=True)
class Task:
    """Unseen decks of one kind. Each array is decks by cards."""

    name: str
    format: str
    decks: pl.DataFrame
    leads: np.ndarray
    holds: np.ndarray
    allowed: np.ndarray
    """Whether the card is legal, within the colours, and neither a basic land nor a commander."""
    given: np.ndarray
    """The cards that the deck holds, less the hidden ones."""
    spoiled: np.ndarray
    """The cards that the deck holds, plus those slipped in from other decks."""
    is_spell: np.ndarray

    def recall(self, scores):
        return _found(scores, self.allowed & ~self.given, self.holds, SHOWN) / HIDDEN

    def cuts_found(self, scores):
        return _found(-scores, self.spoiled & self.is_spell, ~self.holds, SLIPPED) / SLIPPED

    def ask(self, model, cards):
        for leads, held, colours in zip(
            self.leads, cards, identity_masks(self.decks["identity"]), strict=True
        ):
            yield model.score(np.flatnonzero(leads), np.flatnonzero(held), int(colours))

    def measure(self, name, values):
        commanders = self.decks["commander"].rank("dense").to_numpy()
        return Measure(f"{self.name}: {name}", values, commanders)


@dataclass(frozen=True)
class Calibration:
    name: str
    chances: np.ndarray
    is_played: np.ndarray

    def line(self):
        band = np.searchsorted(CHANCES, self.chances)
        cards, said, seen = (
            np.bincount(band, each, len(CHANCES)) for each in (None, self.chances, self.is_played)
        )
        bands = (
            f"{a / n:.3f} → {b / n:.3f}" for n, a, b in zip(cards, said, seen, strict=True) if n
        )
        return (
            f"| {self.name}: chance given → share played | {cards.sum()} | | {', '.join(bands)} | |"
        )


@dataclass(frozen=True)
class NewCards:
    """How cards that no count or known deck could hold are scored, beside the older ones."""

    task: Task
    is_new: np.ndarray
    chances: np.ndarray
    fits: np.ndarray

    def line(self):
        task = self.task
        fits = np.where(task.spoiled & task.is_spell, self.fits, np.inf)
        is_cut = fits <= np.partition(fits, SLIPPED - 1, axis=1)[:, [SLIPPED - 1]]
        chances = np.where(task.allowed & ~task.given, self.chances, 0)
        is_shown = chances >= np.partition(chances, -SHOWN, axis=1)[:, [-SHOWN]]
        older, new = (
            f"{self.chances[cards].sum() / task.holds[cards].sum():.2f}, "
            f"{is_shown[cards & task.holds & ~task.given].mean():.3f}, "
            f"{is_cut[cards & task.holds & task.is_spell].mean():.3f}"
            for cards in (task.allowed & ~self.is_new, self.is_new)
        )
        return (
            f"| {task.name}: cards newer than all data: chances given over cards played, recall, "
            f"own spells among the first cuts | {task.holds[self.is_new].sum()} "
            f"| older cards {older} | {new} | |"
        )


@dataclass(frozen=True)
class Gains:
    trees: object

    def line(self):
        if (booster := self.trees.booster) is None:
            return "| no trees were fitted | | | | |"
        names, gains = booster.feature_name(), booster.feature_importance("gain")
        parts = (f"{names[i]} {gains[i] / gains.sum():.1%}" for i in np.argsort(-gains))
        return f"| each feature's part of the trees' gain | | | {', '.join(parts)} | |"


def measures(data):
    known, tasks = split(data)
    models, rivals = fit(data, known, data.edhrec), {}
    for format in dict.fromkeys(task.format for task in tasks):
        some = [task for task in tasks if task.format == format]
        decks = known.take(np.flatnonzero(known.decks["format"] == format))
        rivals |= baselines.best_of(decks, some, data.cards)

    yield Gains(models["commander"].ranker.trees)
    for task in tasks:
        rival, model = rivals[task.name], models[task.format]
        chances = np.array([each.chances for each in task.ask(model, task.given)], np.float32)
        recalls = rival.recalls(data.edhrec) | {"decklore": task.recall(chances)}
        yield task.measure(f"recall@{SHOWN} of {HIDDEN} hidden cards", recalls)
        if task.format == "commander":
            yield Calibration(task.name, chances[task.allowed], task.holds[task.allowed])
            fits = np.array([each.fit for each in task.ask(model, task.spoiled)], np.float32)
            found = rival.cuts | {"decklore": task.cuts_found(fits)}
            yield task.measure(f"{SLIPPED} slipped-in spells among the first cuts", found)

    casual = [task for task in tasks if task.format == "commander"]
    if not casual or data.edhrec.rows.is_empty():
        return
    yield from new_card_measures(data, known, casual)

    # EDHREC may have counted the very decks that are held out, and then its counts leak them.
    asked = np.flatnonzero(np.vstack([task.leads for task in casual]).any(axis=0))
    is_asked = np.isin(data.edhrec.rows["first"], asked)
    for name, is_kept in (("its commander's", ~is_asked), ("any", np.zeros_like(is_asked))):
        edhrec = data.edhrec.where(is_kept)
        model = fit(data, known, edhrec)["commander"]
        for task in casual:
            chances = np.array([each.chances for each in task.ask(model, task.given)], np.float32)
            recalls = rivals[task.name].recalls(edhrec) | {"decklore": task.recall(chances)}
            yield task.measure(f"recall@{SHOWN} without {name} counts", recalls)


def new_card_measures(data, known, tasks):
    """Hide the counts' last sets from all known lists, and ask about decks that play them."""
    released = day_numbers(data.cards["released"])
    last_day = day_numbers(data.edhrec.rows["as_of"]).max() - HIDDEN_DAYS
    is_new = released > last_day
    tasks = [task for task in tasks if task.holds[:, is_new].any(axis=1).mean() > 0.5]
    if not tasks:
        return
    until = pl.col("as_of").clip(upper_bound=pl.lit(int(last_day)).cast(pl.Date))
    decks = known.take(np.flatnonzero(known.leads[:, is_new].sum(axis=1) == 0))
    decks = DeckMatrix(decks.decks.with_columns(until), _without(decks.plays, is_new), decks.leads)
    edhrec = data.edhrec.where(~is_new[data.edhrec.rows["first"]])
    edhrec = ListTable(edhrec.rows.with_columns(until), _without(edhrec.rates, is_new))
    model = fit(data, decks, edhrec)["commander"]
    for task in tasks:
        is_out = released <= day_numbers(task.decks["as_of"])[:, None]
        chances = np.array([each.chances for each in task.ask(model, task.given)], np.float32)
        fits = np.array([each.fit for each in task.ask(model, task.spoiled)], np.float32)
        yield NewCards(task, is_new & is_out & task.allowed, chances, fits)


def _without(matrix, is_dropped):
    kept = csr_array(matrix * ~is_dropped)
    kept.eliminate_zeros()
    return kept


def fit(data, decks, edhrec):
    fitted = data.fitted_part(decks)
    facts = fit_card_facts(fitted, edhrec, data.cards, data.text)
    ranker = fit_ranker(fitted, edhrec, data.cards, facts)
    return recommenders(decks, edhrec, data.cards, facts, ranker)


def split(data):
    """Return the decks to learn from, and a task for each casual source and each other format.

    Where decks have dates, the unseen ones are the newest, and only older ones are learnt from.
    """
    matrix, rng = data.matrix, np.random.default_rng(0)
    decks, is_known, tasks = matrix.decks, np.ones(len(matrix), bool), []
    kind = pl.when(format="commander").then("source").otherwise("format")
    kinds = decks.select(kind).to_series().to_numpy()
    days, in_half = day_numbers(decks["updated"]), data.in_half(decks["source_id"])
    asked = decks.filter(pl.col("format").is_in(data.formats), pl.col("source") != PRECON_SOURCE)
    for name, format in (
        asked.select(kind, pl.col("format").alias("_")).unique().sort(pl.all()).rows()
    ):
        rows = np.flatnonzero(kinds == name)
        count = min(CASUAL_DECKS if format == "commander" else TOURNAMENT_DECKS, len(rows) // 3)
        if count < FEWEST_DECKS:
            continue
        if first_day := np.sort(days[rows])[-2 * count]:
            is_known[rows] = (days[rows] > 0) & (days[rows] < first_day)
            rows = rows[days[rows] >= first_day]
        unseen = np.sort(rng.permutation(rows[in_half[rows]])[:count])
        is_known[unseen] = False
        tasks.append(_task(name, format, matrix.take(unseen), data.cards, rng))
    return matrix.take(np.flatnonzero(is_known)), tasks


def _task(name, format, decks, cards, rng):
    identity, leads = identity_masks(cards["identity"]), decks.leads.toarray() > 0
    allowed = ALLOWS[identity_masks(decks.decks["identity"])][:, identity] & ~leads
    allowed &= legal_cards(cards, format) & ~cards["is_basic"].to_numpy()
    holds, is_spell = allowed & (decks.plays.toarray() > 0), ~cards["is_land"].to_numpy()
    strangers = (holds.sum(axis=0, dtype="f") * is_spell * (identity > 0)) * (allowed & ~holds)
    # A few lists are little but basic lands, and a colourless deck can take no coloured spell.
    rows = np.flatnonzero((holds.sum(axis=1) >= HIDDEN) & ((strangers > 0).sum(axis=1) >= SLIPPED))
    holds, given, spoiled = holds[rows], holds[rows], holds[rows]
    for row, odds in enumerate(strangers[rows]):
        given[row, rng.choice(np.flatnonzero(holds[row]), HIDDEN, replace=False)] = False
        spoiled[row, rng.choice(len(odds), SLIPPED, replace=False, p=odds / odds.sum())] = True
    return Task(
        name, format, decks.decks[rows], leads[rows], holds, allowed[rows], given, spoiled, is_spell
    )


def _found(scores, is_open, is_right, limit):
    """Count, for each deck, how many of its `limit` best open cards are right."""
    scores = np.broadcast_to(scores, is_open.shape)
    found = []
    for row, cards in enumerate(map(np.flatnonzero, is_open)):
        best = np.argpartition(-scores[row, cards], min(limit, len(cards) - 1))[:limit]
        found.append(is_right[row, cards[best]].sum())
    return np.array(found)
