"""What an import did, and what it left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from decklore.errors import InputError
from decklore.store.raw import Added

MAX_MESSAGES = 200


@dataclass
class Summary:
    stored: list[str] = field(default_factory=list)
    """A sentence for each file, or kind of file, that was read."""
    decks: Added = field(default_factory=Added)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Lines, decks and files that could not be read: the first `MAX_MESSAGES`."""
    problem_count: int = 0
    unreadable: set[Path] = field(default_factory=set)
    unrelated: list[Path] = field(default_factory=list)
    """Files in folders that hold nothing to import."""
    other_formats: int = 0
    """Events and products that are not Commander."""

    def add_problem(self, message: str) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_MESSAGES:
            self.problems.append(message)

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """One bad file is a problem to report, not the end of the import."""
        try:
            yield
        except InputError as error:
            self.add_problem(str(error))
            self.unreadable.add(path)
