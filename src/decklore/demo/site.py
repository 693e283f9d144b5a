"""Serves the invented world on loopback, as a rate-limited deck site and publishers' downloads."""

import hashlib
import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from decklore.decks.record import RawDeck
from decklore.demo import pages
from decklore.demo.downloads import scryfall_index
from decklore.demo.world import World

PATHS = {
    "mtgjson": "/api/v5",
    "edhrec": "/data",
    "spellbook": "/spellbook",
    "scryfall": "/scryfall",
    "tappedout": "",
}
"""The URL prefix under which the demo site imitates each source."""
DECKS_A_PAGE = 20

_ROBOTS = "User-agent: *\nDisallow: /accounts/\nDisallow: /api/v5/*.json\nCrawl-delay: {:f}\n"


@dataclass
class DemoReply:
    status: int
    body: bytes
    content_type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)


class LoggedRequest(NamedTuple):
    time: float
    """The time at which the request arrived, by `time.monotonic`."""
    target: str
    status: int


_NOT_FOUND = DemoReply(404, pages.page("Page not found", "<h1>404</h1>").encode())


class DemoSite:
    """A local web site that imitates TappedOut and the publishers of downloads.

    It answers 429 to a deck request that comes within `interval` seconds of the one before.
    """

    def __init__(self, world: World, *, interval: float = 0) -> None:
        self.interval = interval
        self.files = {
            f"{PATHS[source]}{'/parquet' if source == 'mtgjson' else ''}/{name}": content
            for source, files in world.downloads.items()
            for name, content in files.items()
        }
        """The content of each downloadable file, by URL path."""
        self.decks = {deck.source_id: deck for deck in world.decks()}
        self.log: list[LoggedRequest] = []
        self._last_arrival = -math.inf
        self._lock = threading.Lock()

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Listen on a free port, and yield the base URL."""
        with _Server(self) as server:
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            url, scryfall = f"http://127.0.0.1:{server.server_port}", PATHS["scryfall"]
            self.files[f"{scryfall}/bulk-data"] = scryfall_index(url + scryfall)
            try:
                yield url
            finally:
                server.shutdown()

    def handle(self, connection: BaseHTTPRequestHandler) -> None:
        arrival = time.monotonic()
        with self._lock:
            reply = self._limit(connection.path, arrival) or self.answer(connection.path)
            if (etag := reply.headers.get("ETag")) and etag == connection.headers["If-None-Match"]:
                reply = DemoReply(304, b"")
            self.log.append(LoggedRequest(arrival, connection.path, reply.status))
        self.send(connection, reply)

    def answer(self, target: str) -> DemoReply:
        address = urlsplit(target)
        path, query = unquote(address.path), dict(parse_qsl(address.query))
        match path.strip("/").split("/"):
            case ["robots.txt"]:
                return DemoReply(200, _ROBOTS.format(self.interval).encode(), "text/plain")
            case ["mtg-decks", "search"]:
                return self._search(query)
            case ["mtg-decks", slug] if deck := self.decks.get(slug):
                return DemoReply(200, pages.deck_page(deck).encode())
        return self._download(path)

    def send(self, connection: BaseHTTPRequestHandler, reply: DemoReply) -> None:
        connection.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": str(len(reply.body))}
        for name, value in (headers | reply.headers).items():
            connection.send_header(name, value)
        connection.end_headers()
        connection.wfile.write(reply.body)

    def _limit(self, target: str, arrival: float) -> DemoReply | None:
        if not target.startswith("/mtg-decks/"):
            return None
        gap, self._last_arrival = arrival - self._last_arrival, arrival
        if gap >= self.interval:
            return None
        wait = {"Retry-After": str(math.ceil(self.interval))}
        return DemoReply(429, b"Too many requests.\n", "text/plain", wait)

    def _search(self, query: dict[str, str]) -> DemoReply:
        page = query.get("page", "1")
        if not page.isdecimal() or int(page) < 1:
            return _NOT_FOUND
        decks = sorted(self.decks.values(), key=_recency, reverse=True)
        if general := query.get("general"):
            decks = [deck for deck in decks if general in map(pages.slug, deck.commanders)]
        start = (int(page) - 1) * DECKS_A_PAGE
        if start and start >= len(decks):
            return _NOT_FOUND
        return DemoReply(200, pages.listing_page(decks[start : start + DECKS_A_PAGE]).encode())

    def _download(self, path: str) -> DemoReply:
        """Serve a file as its real publisher does.

        MTGJSON offers checksums, EDHREC sends no ETag, and Spellbook declares gzip encoding.
        """
        if (content := self.files.get(path.removesuffix(".sha256"))) is None:
            return _NOT_FOUND
        checksum = hashlib.sha256(content).hexdigest()
        if path.endswith(".sha256"):
            return DemoReply(200, self.files.get(path, checksum.encode()), "text/plain")
        headers = {} if path.startswith(PATHS["edhrec"]) else {"ETag": f'"{checksum}"'}
        if path.startswith(PATHS["spellbook"]):
            headers["Content-Encoding"] = "gzip"
        return DemoReply(200, content, "application/octet-stream", headers)


def _recency(deck: RawDeck) -> tuple[date, str]:
    return deck.updated or date.min, deck.source_id


class _Server(ThreadingHTTPServer):
    def __init__(self, site: DemoSite) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site = site

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A crawler that is stopped hangs up midway, which is no fault of the site.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    # Otherwise each body waits 40 ms for the acknowledgement of its headers.
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.server.site.handle(self)

    def log_message(self, format: str, *args: Any) -> None:
        """Suppress the standard request log, since the site keeps its own."""
