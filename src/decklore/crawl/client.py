"""The one way to a site: robots.txt, pace, retries and limits, for a single host."""

import math
import time
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version
from typing import TypeVar

import httpx
from protego import Protego

from decklore.crawl import answers
from decklore.crawl.adapter import Reply, Request
from decklore.crawl.pace import Pace
from decklore.crawl.problems import (
    BarredError,
    CrawlError,
    GoneError,
    OfflineError,
    OutOfBudgetError,
    PageError,
    RefusedError,
    TransientError,
)
from decklore.settings import is_loopback

ROBOT_NAME = "decklore"
USER_AGENT = f"{ROBOT_NAME}/{version('decklore')} (Commander deck statistics; obeys robots.txt)"
ATTEMPTS = 5

_MAX_REDIRECTS = 5
_CONNECT_TIMEOUT = 5.0
_ROBOTS_LIFETIME = 86_400.0
_ROBOTS = Request("/robots.txt", max_bytes=1 << 20)
_BYTES_A_TIMEOUT = 4 << 20
_UNCONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)

_certificates = cache(httpx.create_ssl_context)

_Parsed = TypeVar("_Parsed")


class _TooFastError(TransientError):
    pass


class Client:
    def __init__(self, base_url: str, pace: Pace, timeout: float, key: str = "") -> None:
        self.requests = 0
        self.pace = pace
        self._base = httpx.URL(base_url)
        self._loopback = is_loopback(base_url)
        if key and not (key.isascii() and key.isprintable()):
            raise CrawlError("The key holds characters that no key has. Copy it again.")
        if key and self._base.scheme != "https" and not self._loopback:
            raise CrawlError("A key is only sent over https. Change base_url.")
        self._key = key
        self._timeout = timeout
        self._connected = self._served = False
        self._robots = Protego.parse("")
        self._robots_expire = -math.inf
        self._http = httpx.Client(
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT)),
            trust_env=not self._loopback,
            verify=_certificates(),
        )

    def close(self) -> None:
        self._http.close()

    def fetch(self, request: Request, parse: Callable[[Reply], _Parsed]) -> _Parsed:
        """Ask, and ask again while the answer or `parse` shows a passing fault."""
        if time.monotonic() > self._robots_expire:
            self._read_robots()
        prefix = self._base.path.rstrip("/")
        # A base URL may be given with or without the API's own path.
        path = request.path.removeprefix(prefix) if prefix.startswith("/api") else request.path
        url = httpx.URL(str(self._base).rstrip("/") + path, params=request.query or None)
        parsed = self._retrying(url, request, parse)
        self._served = True
        return parsed

    def _read_robots(self) -> None:
        try:
            text = self._retrying(self._base.join(_ROBOTS.path), _ROBOTS, lambda reply: reply.text)
        except GoneError:
            text = ""
        except PageError as error:
            raise CrawlError(f"{error} Without robots.txt nothing is crawled.") from error
        self._robots = Protego.parse(text)
        self._robots_expire = time.monotonic() + _ROBOTS_LIFETIME
        rate = self._robots.request_rate(ROBOT_NAME)
        by_rate = rate.seconds / rate.requests if rate and rate.requests else 0
        self.pace.at_least(max(by_rate, self._robots.crawl_delay(ROBOT_NAME) or 0))

    def _retrying(
        self, url: httpx.URL, request: Request, parse: Callable[[Reply], _Parsed]
    ) -> _Parsed:
        fault: TransientError | None = None
        for attempt in range(1, ATTEMPTS + 1):
            try:
                parsed = parse(self._follow(url, request))
            except TransientError as error:
                fault = error
                self.pace.failed(attempt, too_fast=isinstance(error, _TooFastError))
            except PageError as error:
                error.args = (f"{url}: {error}.",)
                raise
            except OutOfBudgetError:
                # A run spent on errors from first to last must not pass for a success.
                if fault is None or self._served:
                    raise
                break
            else:
                self.pace.succeeded()
                return parsed
        if isinstance(fault, _TooFastError):
            raise RefusedError("The site keeps answering 429, too many requests.", 3_600)
        raise TransientError(f"{url}: {fault}, at every attempt.") from fault

    def _follow(self, url: httpx.URL, request: Request) -> Reply:
        headers = {"Authorization": self._key} if self._key and request is not _ROBOTS else {}
        outgoing = self._build(url, request, headers)
        for _ in range(_MAX_REDIRECTS + 1):
            if request is not _ROBOTS and not self._robots.can_fetch(str(outgoing.url), ROBOT_NAME):
                raise BarredError("robots.txt disallows it")
            response, body = self._exchange(outgoing, request.max_bytes)
            if response.next_request is None:
                self._check_status(response, request)
                return Reply(str(url), body, response.status_code)
            if not _stays_on_host(outgoing.url, response.next_request.url):
                raise PageError(
                    f"it redirects to {response.next_request.url.scheme}://"
                    f"{response.next_request.url.netloc.decode()}, which is not followed"
                )
            outgoing = response.next_request
        raise PageError("it redirects in circles")

    def _build(self, url: httpx.URL, request: Request, headers: Mapping[str, str]) -> httpx.Request:
        method = "GET" if request.form is None and request.json is None else "POST"
        return self._http.build_request(
            method, url, data=request.form, json=request.json, headers=headers
        )

    def _exchange(self, request: httpx.Request, limit: int) -> tuple[httpx.Response, bytes]:
        with self.pace.turn():
            self.requests += 1
            try:
                response = self._http.send(request, stream=True)
                try:
                    self._connected = True
                    self.pace.answered()
                    return response, self._read(response, limit)
                finally:
                    response.close()
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                if isinstance(error, _UNCONNECTED) and not self._connected:
                    raise OfflineError(
                        f"Cannot reach {self._base.host} ({error}). Are you offline?"
                    ) from error
                self._connected = True
                slow = isinstance(error, httpx.TimeoutException)
                problem = "the site did not answer in time" if slow else "the connection broke"
                raise TransientError(problem) from error

    def _read(self, response: httpx.Response, limit: int) -> bytes:
        """The head is obeyed before the body is read, which may never come whole."""
        wait = answers.retry_after(response.headers)
        if refusal := answers.refusal_in_head(response):
            raise RefusedError(refusal, max(wait or 0, RefusedError.USUAL_SECONDS))
        if wait is None and response.status_code == 429:
            wait = 1 if self._loopback else 60
        if wait is not None:
            self.pace.hold(wait)
        allowed = self._timeout * max(1, limit / _BYTES_A_TIMEOUT)
        body = answers.read_body(response, limit, time.monotonic() + allowed, self.pace.check_stop)
        if refusal := answers.refusal_in_body(body):
            raise RefusedError(refusal)
        return body

    def _check_status(self, response: httpx.Response, request: Request) -> None:
        status = response.status_code
        if status == 200 or status in request.also_read:
            return
        if status == 429:
            raise _TooFastError("status 429")
        if status >= 500 or status == 408:
            raise TransientError(f"status {status}")
        if status in (404, 410) or (request is _ROBOTS and status >= 400):
            raise GoneError("it does not exist")
        if status == 401 and self._key:
            raise CrawlError("The site does not accept the key (status 401). Check it.")
        if status == 401:
            raise RefusedError("The site wants a login (status 401).")
        raise PageError(f"status {status}")


def _stays_on_host(origin: httpx.URL, target: httpx.URL) -> bool:
    return origin.netloc == target.netloc and target.scheme in (origin.scheme, "https")
