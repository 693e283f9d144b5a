"""The site and the deck page over HTTP, for a browser on this machine."""

import logging
import mimetypes
from collections.abc import Callable, Mapping
from contextlib import suppress
from threading import Lock
from typing import TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, UploadFile
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from decklore.corpus.corpus import Corpus
from decklore.decks.files.detect import DECK_LIMITS
from decklore.errors import DeckloreError
from decklore.site import deck_page
from decklore.site.deck_form import Form
from decklore.site.deck_page import DeckPage, Upload
from decklore.site.lookups import data_folder
from decklore.site.site import Site
from decklore.store.folder import DataFolder

HOST = "127.0.0.1"
MOST_BODY_BYTES = DECK_LIMITS.bytes

_MOST_FIELDS = 30
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "connect-src 'self'; img-src data: https://cards.scryfall.io https://api.scryfall.com; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

# Starlette would move a larger upload from memory to a temporary file.
MultiPartParser.spool_max_size = MOST_BODY_BYTES

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


class Build:
    """All that is served of one build."""

    def __init__(self, folder: DataFolder) -> None:
        self.corpus = Corpus(folder.root)
        self.site = Site(self.corpus, {"Your deck": deck_page.PATH})
        self.deck_page = DeckPage(self.corpus, self.site.templates)

    def warm_up(self) -> None:
        """Load the cards, the models and the search index, as a first visit would."""
        pages = self.corpus.pages
        self.site.read(f"{data_folder(pages)}/index.js")
        for row in pages.commanders(pages.default_format)[:1]:
            self.deck_page.render(Form(brew=row["commander"]))


class LatestBuild:
    """Lends the last published build to one thread at a time, as its connection requires."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._lock = folder, Lock()
        self._stamp = self._current_stamp()
        self._build = Build(folder)

    def ask(self, question: Callable[[Build], _Result]) -> _Result:
        with self._lock:
            if (stamp := self._current_stamp()) != self._stamp:
                self._reopen(stamp)
            return question(self._build)

    def close(self) -> None:
        with self._lock:
            self._build.corpus.close()

    def _reopen(self, stamp: tuple[int, int] | None) -> None:
        try:
            old, self._build = self._build, Build(self._folder)
        except DeckloreError as error:
            _log.warning("still showing the earlier build: %s", error)
        else:
            self._stamp = stamp
            old.corpus.close()

    def _current_stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = self._folder.database.stat()
            return status.st_ino, status.st_mtime_ns
        return None


def make_app(latest: LatestBuild) -> Starlette:
    async def deck(request: Request) -> Response:
        fields: Mapping[str, object] = request.query_params
        upload = None
        if request.method == "POST":
            async with request.form(
                max_files=1, max_fields=_MOST_FIELDS, max_part_size=MOST_BODY_BYTES
            ) as fields:
                if isinstance(file := fields.get("file"), UploadFile) and file.filename:
                    upload = Upload(file.filename, await file.read())
        form = msgspec.convert({k: v for k, v in fields.items() if isinstance(v, str)}, Form)
        html, is_done = await run_in_threadpool(
            latest.ask, lambda build: build.deck_page.render(form, upload)
        )
        return HTMLResponse(html, 200 if is_done else 422)

    def site(request: Request) -> Response:
        path = request.path_params["path"] or "index.html"
        content = latest.ask(lambda build: build.site.read(path))
        if content is None:
            return PlainTextResponse("There is no such page.", 404)
        # A table of its own, since Windows' registry may call scripts plain text.
        return Response(content, media_type=types.guess_type(path)[0])

    types = mimetypes.MimeTypes()
    return Starlette(
        routes=[
            Route(f"/{deck_page.PATH}", deck, methods=["GET", "POST"]),
            Route("/{path:path}", site),
        ],
        middleware=[
            # Another site could point its own name at this address, and then read the answers.
            Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=_guard),
            # Further out, the guard would wrap its refusal in another exception.
            Middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BODY_BYTES),
        ],
    )


async def _guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
    if _is_from_another_site(request.headers):
        refusal = "decklore answers only its own pages. Type its address into the address bar."
        return PlainTextResponse(refusal, 403, _HEADERS)
    response = await call_next(request)
    response.headers.update(_HEADERS)
    return response


def _is_from_another_site(headers: Headers) -> bool:
    own = f"http://{headers['host']}"
    site, origin = headers.get("sec-fetch-site", "none"), headers.get("origin", own)
    # Our pages send no referrer, and for that a browser gives their forms the origin `null`.
    is_own_form = (site, origin) == ("same-origin", "null")
    return site not in ("same-origin", "none") or not (origin == own or is_own_form)
