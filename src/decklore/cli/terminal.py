"""Escaping the characters in any output that a terminal would take as commands.

It is spelled as in JSON (`\u001b`), so JSON output keeps its meaning.
"""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO, cast

# Control codes but for tabs and line ends, and the marks that reorder or break a line.
_COMMANDS = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]|\r(?!\n)"
)
_AS_IN_JSON = "decklore.as-in-json"


def escaped(text: str) -> str:
    return _COMMANDS.sub(lambda found: _spelled(found[0]), text)


def _spelled(characters: str) -> str:
    return json.dumps(characters)[1:-1]


def _spell_unencodable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return _spelled(error.object[error.start : error.end]), error.end


codecs.register_error(_AS_IN_JSON, _spell_unencodable)


class _Guard(io.TextIOBase):
    """A stream that escapes what is written to it.

    It never claims to be a terminal, so that libraries send it no colours of their own.
    """

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        self.stream.write(escaped(text))
        return len(text)

    def flush(self) -> None:
        if not self.stream.closed:
            self.stream.flush()

    def fileno(self) -> int:
        return self.stream.fileno()


def guarded(stream: TextIO) -> TextIO:
    """Wrap a stream to escape control codes. A pipe or file gets UTF-8, whatever the locale."""
    stream = unguarded(stream)
    if isinstance(stream, io.TextIOWrapper):
        encoding = stream.encoding if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors=_AS_IN_JSON)
    return cast(TextIO, _Guard(stream))


def unguarded(stream: TextIO) -> TextIO:
    return stream.stream if isinstance(stream, _Guard) else stream


def on_terminal() -> bool:
    return unguarded(sys.stdout).isatty()


@contextmanager
def guarding_output() -> Iterator[None]:
    with redirect_stdout(guarded(sys.stdout)), redirect_stderr(guarded(sys.stderr)):
        yield
