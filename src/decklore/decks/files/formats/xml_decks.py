"""Reads XML decks, whose cards are grouped in zones (Cockatrice) or flagged (Magic Online)."""

import re
from xml.sax import SAXException, SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException, sax

from decklore.decks.files.formats.headings import format_named, zone_of
from decklore.decks.files.listing import (
    MTGO_COMMANDER_ANNOTATION,
    Entry,
    FormatError,
    Listing,
    NotADeckError,
    Zone,
    parse_quantity,
)

_DECLARATION = re.compile(r"<\?xml[^>\n]*\?>")
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,40};)")
_WEB_PAGE = re.compile(r"(?i)<(?:!doctype html|html|body)\b")
_MOST_ELEMENTS = 500_000


def parse_xml(text: str) -> Listing:
    if _WEB_PAGE.search(text, 0, 2_000):
        raise NotADeckError("this is a web page. Use the site's export, and save that instead.")
    # The text is decoded already, so its declared encoding no longer holds.
    content = _BARE_AMPERSAND.sub("&amp;", _DECLARATION.sub("", text, count=1)).encode()
    handler = _Cards()
    try:
        sax.parseString(content, handler, forbid_dtd=True)
    except DefusedXmlException as error:
        raise FormatError(
            "XML with a DOCTYPE or entities is refused, since no deck needs them. Remove them."
        ) from error
    except SAXException as error:
        line = error.getLineNumber() if isinstance(error, SAXParseException) else None
        message = f"the XML is damaged ({error.getMessage()}). Export the deck again."
        raise FormatError(message, line) from error
    return handler.listing


class _Cards(ContentHandler):
    def __init__(self) -> None:
        super().__init__()
        self.listing = Listing()
        self._open: list[tuple[Zone, Entry | None]] = [("main", None)]
        self._text: list[str] = []
        self._elements = 0

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        line = self._locator.getLineNumber()  # type: ignore[attr-defined]
        self._elements += 1
        if self._elements > _MOST_ELEMENTS:
            raise FormatError(f"more than the limit of {_MOST_ELEMENTS:,} XML elements.")
        tag, zone = _local(name), self._open[-1][0]
        values = {_local(key): value.strip() for key, value in attrs.items()}
        entry = None
        if tag == "card" or (tag == "cards" and values):
            entry = _entry(values, zone, line)
        elif tag in ("zone", "section"):
            zone = zone_of(values.get("name", "")) or zone
        elif tag != "deck":
            zone = zone_of(tag) or zone
        self._open.append((zone, entry))
        self._text = []

    def characters(self, content: str) -> None:
        self._text.append(content)

    def endElement(self, name: str) -> None:  # noqa: N802
        text, (_, entry) = "".join(self._text).strip(), self._open.pop()
        if _local(name) == "deckname":
            self.listing.title = text
        elif _local(name) == "format":
            self.listing.format = format_named(text)
        elif entry:
            entry.name = entry.name or text
            if not entry.name:
                raise FormatError("a card has no name. Export the deck as text.", entry.line)
            self.listing.entries.append(entry)
        self._text = []


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _entry(values: dict[str, str], zone: Zone, line: int) -> Entry:
    counts = [values[key] for key in ("quantity", "qty", "count", "number") if key in values]
    if values.get("annotation") == MTGO_COMMANDER_ANNOTATION:
        zone = "commander"
    elif values.get("sideboard", "").lower() in ("true", "yes", "1"):
        zone = "sideboard"
    return Entry(
        values.get("name", ""), parse_quantity(counts[0] if counts else 1, line), zone, line
    )
