"""The site and the deck page over HTTP, for a browser on this machine."""

import gc
import logging
import mimetypes
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from threading import Event, Lock, Thread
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
from decklore.decks.files.size_limits import DECK_LIMITS
from decklore.errors import DeckloreError, InputError
from decklore.site.report.lookups import data_folder
from decklore.site.report.site import Site
from decklore.site.serve import deck_goldfish, deck_page
from decklore.site.serve.card_caches import clear_card_caches
from decklore.site.serve.deck_form import Form
from decklore.site.serve.deck_goldfish import GoldfishCurves
from decklore.site.serve.deck_page import DeckPage, Upload
from decklore.store.folder import DataFolder
from decklore.store.memory import release_memory
from decklore.store.published.swap import readers_should_close

HOST = "127.0.0.1"
MOST_BODY_BYTES = DECK_LIMITS.bytes

_MOST_FIELDS = 30
_WATCH_SECONDS = 0.25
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


class ServedCorpus:
    """The corpus, the site and the deck page of one published build."""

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
    """Lends the last published build to one thread at a time, as its connection requires.

    Between requests it watches the folder, and closes a build that has been replaced or is about
    to be: Windows replaces no file that is open.
    """

    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._lock, self._stop = folder, Lock(), Event()
        self._stamp = self._current_stamp()
        self._build: ServedCorpus | None = ServedCorpus(folder)
        self._watcher = Thread(target=self._watch, args=[self._stamp], daemon=True)
        self._watcher.start()

    def ask(self, question: Callable[[ServedCorpus], _Result]) -> _Result:
        with self._lock:
            while readers_should_close(self._folder.staging):
                self._switch_to(None)
                time.sleep(_WATCH_SECONDS)
            return question(self._latest())

    def close(self) -> None:
        self._stop.set()
        self._watcher.join()
        with self._lock:
            self._switch_to(None)

    def _watch(self, seen: list[tuple[int, int]]) -> None:
        while not self._stop.wait(_WATCH_SECONDS):
            if readers_should_close(self._folder.staging):
                with self._lock:
                    self._switch_to(None)
            elif (stamp := self._current_stamp()) != seen:
                seen = stamp
                # If nothing can be opened, the next request says why.
                with self._lock, suppress(DeckloreError):
                    self._latest()

    def _latest(self) -> ServedCorpus:
        stamp = self._current_stamp()
        if self._build is not None and stamp == self._stamp:
            return self._build
        try:
            build = ServedCorpus(self._folder)
        except DeckloreError as error:
            if self._build is None:
                raise
            _log.warning("still showing the earlier build: %s", error)
            return self._build
        self._stamp = stamp
        self._switch_to(build)
        return build

    def _switch_to(self, build: ServedCorpus | None) -> None:
        old, self._build = self._build, build
        if old is not None:
            old.corpus.close()
            del old
            clear_card_caches()
            # A build's caches refer to their owners, so only the cycle collector frees them.
            gc.collect()
            release_memory()

    def _current_stamp(self) -> list[tuple[int, int]]:
        stamp = []
        for path in (self._folder.database, self._folder.aliases):
            with suppress(OSError):
                status = path.stat()
                stamp.append((status.st_ino, status.st_mtime_ns))
        return stamp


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

    async def goldfish(request: Request) -> Response:
        question = await request.body()
        curves = await run_in_threadpool(
            latest.ask,
            lambda build: GoldfishCurves(question, build.corpus.catalog, build.site.templates),
        )
        return HTMLResponse(await run_in_threadpool(curves.render))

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
            Route(f"/{deck_goldfish.PATH}", goldfish, methods=["POST"]),
            Route("/{path:path}", site),
        ],
        exception_handlers={DeckloreError: _failure},
        middleware=[
            # Another site could point its own name at this address, and then read the answers.
            Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=_guard),
            # Further out, the guard would wrap its refusal in another exception.
            Middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BODY_BYTES),
        ],
    )


def _failure(_request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 422 if isinstance(error, InputError) else 503)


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
