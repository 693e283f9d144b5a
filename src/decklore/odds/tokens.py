"""Splits a query into tokens, and lets the parser step through them."""

import re
from typing import NamedTuple

from decklore.odds.errors import OddsError, error_at

_MAX_LENGTH = 4000
_TOKEN = re.compile(
    r"""(?P<quoted>"[^"]*"|“[^”]*”|'[^']*')
      | (?P<sign>[<>=!]+|&+|\|+|[()+≥≤≠-])
      | (?P<word>[^\s()<>=!+&|≥≤≠"“'][^\s()<>=!+&|≥≤≠"“]*)
      | (?P<unclosed>\S)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class Tokens:
    def __init__(self, text: str, lead: str = "") -> None:
        """Split `text` into tokens. Errors show `lead` before the text, to give it context."""
        if len(text) > _MAX_LENGTH:
            raise OddsError(f"A query or rule may have {_MAX_LENGTH:,} characters at most.")
        self.text = text = lead + text
        matches = _TOKEN.finditer(text, len(lead))
        self._tokens = [Token(str(match.lastgroup), match[0], *match.span()) for match in matches]
        self._tokens.append(Token("end", "", len(text), len(text)))
        self._position = 0
        for token in self._tokens:
            if token.kind == "unclosed":
                raise self.error("This quote is never closed.", token)

    @property
    def next(self) -> Token:
        return self._tokens[self._position]

    @property
    def previous(self) -> Token:
        return self._tokens[self._position - 1]

    def take(self) -> Token:
        self._position += 1
        return self.previous

    def accept(self, *words: str) -> str | None:
        """Take the next token if it is one of `words`, in any case."""
        word = self.next.text.casefold()
        if word not in words:
            return None
        self.take()
        return word

    def error(self, message: str, token: Token | None = None) -> OddsError:
        """Return an error that points at `token`, which is the next token by default."""
        token = token or self.next
        return error_at(self.text, token.start, token.end, message)
