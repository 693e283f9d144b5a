"""Turns a file's bytes into a `Listing`: checks the size limits, and chooses the parser.

The parsers of the rarer formats are imported only for a file that needs them.
"""

import re

from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.columns import find_layout
from decklore.decks.files.formats.lines import strip_marks
from decklore.decks.files.formats.markdown import is_markdown
from decklore.decks.files.formats.text import parse_text
from decklore.decks.files.listing import MAX_LINE_LENGTH, FormatError, Listing, NotADeckError
from decklore.decks.files.size_limits import SizeLimits
from decklore.files import decode

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\ufeff\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069]")
_OTHER_LINE_ENDS = re.compile("[\x0b\x0c\x85\u2028\u2029]")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{"]|\[\s*[\[{"]|\]\s*$))')
_XML_START = re.compile(r"\s*<(?:\?|!(?!--.*-->\s*[^<\s])|[\w:]+(?:\s[^<>]{0,1000})?>\s*<)")
_WRAPPING = re.compile(r"\A(?:```\w*|//.*|#.*)")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_DOCUMENT_START = re.compile(r"%PDF|\{\\rtf")


def parse_listing(content: bytes, catalog: Catalog, limits: SizeLimits) -> Listing:
    text = _text(content)
    # A document pasted from a chat or a page has a code fence or a comment above it.
    bare = _WRAPPING.sub("", text).rstrip().removesuffix("```")
    if _JSON_START.match(bare):
        from decklore.decks.files.formats.json_decks import parse_json

        listing = _with_plain_names(parse_json(bare, catalog, limits.lines), catalog, limits)
    elif _XML_START.match(bare):
        from decklore.decks.files.formats.xml_decks import parse_xml

        listing = _with_plain_names(parse_xml(bare), catalog, limits)
    else:
        lines = _lines(text, limits)
        layout = None if is_markdown(lines) else find_layout(lines, catalog)
        if layout:
            from decklore.decks.files.formats.tables import parse_table

            listing = parse_table(lines, layout, catalog)
        else:
            listing = parse_text(lines, catalog)
    if not listing.entries:
        raise NotADeckError("no cards in it. A deck has one card a line, as in `1 Sol Ring`.")
    return listing


def _with_plain_names(listing: Listing, catalog: Catalog, limits: SizeLimits) -> Listing:
    if len(listing.entries) > limits.lines:
        raise FormatError(f"more than the limit of {limits.lines:,} cards. Check the file.")
    for entry in listing.entries:
        strip_marks(entry, catalog)
    return listing


def _text(content: bytes) -> str:
    text = _COLOUR_CODE.sub("", decode(content))
    start = text[:4096]
    if _DOCUMENT_START.match(start):
        raise NotADeckError("this is a formatted document. Save the list as plain text.")
    if "\x00" in start.removesuffix("\x00") or len(_CONTROL.findall(start)) > 10:
        raise NotADeckError("this is a binary file. Export the deck as text, CSV, XML or JSON.")
    text = _OTHER_LINE_ENDS.sub("\n", _INVISIBLE.sub("", text))
    if not text.strip():
        raise NotADeckError("it is empty. Export or save the deck again.")
    return _CONTROL.sub(" ", text)


def _lines(text: str, limits: SizeLimits) -> list[str]:
    text = text.rstrip()
    if len(text) > limits.text_bytes:
        raise FormatError(
            f"larger than the limit of {limits.text_bytes >> 20} MiB for a list. Check the file."
        )
    if text.count("\n") >= limits.lines:
        raise FormatError(f"more than the limit of {limits.lines:,} lines. Check the file.")
    lines = text.split("\n")
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_LINE_LENGTH:
            raise FormatError(
                f"longer than the limit of {MAX_LINE_LENGTH:,} characters. Put one card on a line.",
                number,
            )
    return lines
