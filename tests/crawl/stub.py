"""A loopback site that answers with whatever a test's function returns."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

CHALLENGE = "<html><head><title>Just a moment...</title></head></html>"


@dataclass
class Answer:
    status: int = 200
    body: object = b""
    """Bytes, text, JSON, or an iterator of chunks to send without a length."""
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    time: float
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Drip:
    def __init__(self, seconds):
        self.seconds = seconds

    def __iter__(self):
        while True:
            time.sleep(self.seconds)
            yield b" "


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.log)]


class Stub(ThreadingHTTPServer):
    def __init__(self, answer, robots=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.robots = answer, robots or Answer(404)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.log = []
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    @property
    def paths(self):
        return [visit.path for visit in self.log]


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def respond(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(address.query))
        visit = Visit(time.monotonic(), address.path, query, dict(self.headers), body)
        self.server.log.append(visit)
        answer = self.server.robots if visit.path == "/robots.txt" else self.server.answer(visit)
        with suppress(ConnectionError):
            self.send(answer if isinstance(answer, Answer) else Answer(200, answer))

    do_GET = do_POST = respond  # noqa: N815

    def send(self, answer):
        body = json.dumps(answer.body) if isinstance(answer.body, dict | list) else answer.body
        body = body.encode() if isinstance(body, str) else body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        self.send_response_only(answer.status)
        for name, value in (length | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in [body] if length else body:
            self.wfile.write(chunk)


class Casual:
    """Decks in TappedOut's shape, newest first. Each has its name and its edition as cards."""

    def __init__(self, count=0, *, last_page=None, page_size=20):
        self.order, self.editions, self.ages = [], {}, {}
        self.last_page, self.page_size = last_page, page_size
        self.spoiled = {}
        """By slug or page number, what to answer instead."""
        self.add(count)

    def add(self, count):
        for _ in range(count):
            slug = f"deck-{len(self.editions)}"
            self.order.insert(0, slug)
            self.editions[slug], self.ages[slug] = 1, "3 weeks"

    def edit(self, slug):
        self.order.remove(slug)
        self.order.insert(0, slug)
        self.editions[slug] += 1
        self.ages[slug] = "1 hour"

    def commander(self, slug):
        return f"Leader {int(slug[5:]) % 4}"

    def __call__(self, visit):
        slug = visit.path.split("/")[2]
        key = int(visit.query["page"]) if slug == "search" else slug
        if key in self.spoiled:
            return self.spoiled[key]
        if slug == "search":
            return self.listing(key, visit.query.get("general"))
        return self.deck(slug) if slug in self.order else Answer(404)

    def listing(self, page, general=None):
        slugs = [
            slug
            for slug in self.order
            if general in (None, self.commander(slug).lower().replace(" ", "-"))
        ]
        rows = "".join(
            f'<h3 class="deck-wide-header"><a href="/mtg-decks/{slug}/">A deck</a></h3>'
            f"<h5>Updated {self.ages[slug]} ago.</h5>"
            for slug in slugs[(page - 1) * self.page_size : page * self.page_size]
        )
        shown = rows and page <= (self.last_page or page)
        return f"<html>{rows}</html>" if shown else Answer(404)

    def deck(self, slug):
        return (
            f'<html><textarea id="mtga-textarea">Commander\n1x {self.commander(slug)}\n\nDeck\n'
            f"1x {slug} (ABC) 1\n{self.editions[slug]}x Edition\n</textarea></html>"
        )


def fetched(site):
    """The slugs of the decks that were asked for, in order."""
    return [path.split("/")[2] for path in site.paths if path.startswith("/mtg-decks/deck-")]
