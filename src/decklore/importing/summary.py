"""What an import did, and what it left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path

from decklore.decks.files.listing import NotADeckError
from decklore.errors import InputError
from decklore.store.raw import Added
from decklore.words import counted

_MAX_MESSAGES = 200


@dataclass
class Summary:
    stored: list[str] = field(default_factory=list)
    """A sentence for each file, or kind of file, that was read."""
    fresh_decks: int = 0
    """How many decks were new or changed."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Lines, decks and files that could not be read: the first `_MAX_MESSAGES`."""
    problem_count: int = 0
    named: set[Path] = field(default_factory=set)
    """The files that were asked for by name, not found in a folder."""
    unreadable: set[Path] = field(default_factory=set)
    unrelated: list[Path] = field(default_factory=list)
    """Files in folders that hold nothing to import."""
    other_formats: int = 0
    """Events and products that are not Commander."""

    def add_problem(self, message: str) -> None:
        self.problem_count += 1
        if len(self.problems) < _MAX_MESSAGES:
            self.problems.append(message)

    def add_decks(self, what: str, read: int, added: Added) -> None:
        counts = {
            "new": added.new,
            "changed": added.changed,
            "unchanged": added.unchanged,
            "older than the stored copy": added.outdated,
            "superseded by a later one with the same id": read - sum(astuple(added)),
        }
        details = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
        self.stored.append(f"{what}: {counted(read, 'deck')} ({details}).")
        self.fresh_decks += added.new + added.changed

    def rename(self, old: str, new: str) -> None:
        for messages in (self.stored, self.notes, self.problems):
            messages[:] = [message.replace(old, new) for message in messages]

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """A bad file is a problem to report, not the end of the import."""
        try:
            yield
        except InputError as error:
            if isinstance(error, NotADeckError) and path not in self.named:
                self.unrelated.append(path)
            else:
                self.add_problem(str(error))
                self.unreadable.add(path)
