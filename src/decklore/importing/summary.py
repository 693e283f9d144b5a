"""Collects what an import stored and what it left out, to be shown to the user."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl

from decklore.decks.files.listing import NotADeckError
from decklore.decks.record import RawDeck, impossible_values
from decklore.errors import InputError
from decklore.words import counted

_MAX_MESSAGES = 200
_NAMED_DECKS = 10

_OUTCOMES = {
    "new": "new",
    "changed": "changed",
    "unchanged": "unchanged",
    "completed": "unchanged but for matches or Swiss rank",
    "outranked": "outranked by the stored copy",
    "superseded": "superseded by another with the same id",
    "removed": "removed earlier",
}


@dataclass
class ImportSummary:
    stored: list[str] = field(default_factory=list)
    """A sentence for each file, or kind of file, that was read, and for each deck replaced."""
    number: int | None = None
    """The import's number in the log, or None if the import stored nothing."""
    fresh_decks: int = 0
    """The number of decks that were new or changed, or that gained matches or a Swiss rank."""
    notes: list[str] = field(default_factory=list)
    note_count: int = 0
    problems: list[str] = field(default_factory=list)
    """Messages about what could not be read. As with `notes`, only `_MAX_MESSAGES` are kept."""
    problem_count: int = 0
    named: set[Path] = field(default_factory=set)
    """The files that were asked for by name, not found in a folder."""
    unreadable: set[Path] = field(default_factory=set)
    unrelated: list[Path] = field(default_factory=list)
    """The files that were found in folders but hold nothing to import."""
    other_formats: int = 0
    """The number of events, products and decks that were skipped for not being Commander."""
    today: date = field(default_factory=lambda: datetime.now(UTC).date())

    def add_problem(self, message: str) -> None:
        self.problem_count += 1
        if len(self.problems) < _MAX_MESSAGES:
            self.problems.append(message)

    def add_note(self, message: str) -> None:
        self.note_count += 1
        if len(self.notes) < _MAX_MESSAGES:
            self.notes.append(message)

    def note_doubts(self, path: Path, deck: RawDeck) -> None:
        for doubt in impossible_values(deck, self.today):
            self.add_note(f"{path}, deck {deck.source_id}: {doubt} It counts as unknown.")

    def add_decks(self, what: str, decks: pl.DataFrame) -> None:
        """Describe the outcomes of some decks, given as rows of `ImportWriter.finish`'s result."""
        counts = Counter(dict(decks["outcome"].value_counts().rows()))
        details = ", ".join(
            f"{counts[key]:,} {text}" for key, text in _OUTCOMES.items() if counts[key]
        )
        self.stored.append(f"{what}: {counted(decks.height, 'deck')} ({details}).")
        self.fresh_decks += counts["new"] + counts["changed"] + counts["completed"]
        self._name_decks(decks.filter(outcome="changed"), "Replaced {deck}: {old}, by {new}.")
        self._name_decks(
            decks.filter(outcome="outranked"),
            "Kept {deck}: {old}, over {new}. To correct it, add --replace.",
        )
        self._name_decks(
            decks.filter(outcome="removed"),
            "Left out {deck}, which was removed. To take it in, add --replace.",
        )

    def _name_decks(self, decks: pl.DataFrame, sentence: str) -> None:
        for deck in decks.head(_NAMED_DECKS).iter_rows(named=True):
            line = sentence.format(
                deck=f"{deck['source']} {deck['source_id']}",
                old=_describe_copy(deck["was_whole"], deck["was_updated"]),
                new=_describe_copy(deck["is_whole"], deck["updated"]),
            )
            self.stored.append(f"  {line}")
        if decks.height > _NAMED_DECKS:
            self.stored.append(f"  Likewise {decks.height - _NAMED_DECKS:,} more.")

    def rename(self, old: str, new: str) -> None:
        for messages in (self.stored, self.notes, self.problems):
            messages[:] = [message.replace(old, new) for message in messages]

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Record an `InputError` raised while `path` is read, so that the import can continue."""
        try:
            yield
        except InputError as error:
            if isinstance(error, NotADeckError) and path not in self.named:
                self.unrelated.append(path)
            else:
                self.add_problem(str(error))
                self.unreadable.add(path)


def _describe_copy(is_whole: bool, day: object) -> str:
    kind = "list" if is_whole else "fragment"
    return f"a {kind} of {day}" if day else f"an undated {kind}"
