"""Sends every request to a source, applying robots.txt, pacing, retries and size limits."""

import ipaddress
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import httpx
from protego import Protego

from decklore.crawl.adapter import Reply, Request
from decklore.crawl.errors import (
    BarredError,
    CrawlError,
    GoneError,
    OutOfBudgetError,
    PageError,
    RefusedError,
    TooFastError,
    TransientError,
)
from decklore.crawl.http.host import ROBOT_NAME, ROBOTS, Host
from decklore.crawl.http.pace import Pace
from decklore.crawl.state import now
from decklore.settings import is_loopback
from decklore.store.downloads.snapshots import SnapshotFile, sha256_of

ATTEMPTS = 5

_TOO_FAST_COOLDOWN = 3_600
_MAX_REDIRECTS = 5
_ROBOTS_LIFETIME = 86_400.0

_Parsed = TypeVar("_Parsed")


class Client:
    def __init__(
        self,
        base_url: str,
        pace: Pace,
        timeout: float,
        *,
        key: str = "",
        contact: str | None = None,
        second_host: str | None = None,
    ) -> None:
        """Create a client. The API key and the contact are sent only to the base URL's host."""
        if key and not (key.isascii() and key.isprintable()):
            raise CrawlError("The key holds characters that no key has. Copy it again.")
        if key and httpx.URL(base_url).scheme != "https" and not is_loopback(base_url):
            raise CrawlError("A key is only sent over https. Change base_url.")
        self._key, self._contact = key, contact
        self.pace = pace
        self._base = httpx.URL(base_url)
        self._second = httpx.URL(second_host or base_url)
        self._timeout = timeout
        self._served = False
        self._hosts: dict[bytes, Host] = {}

    @property
    def requests(self) -> int:
        return sum(host.requests for host in self._hosts.values())

    def close(self) -> None:
        for host in self._hosts.values():
            host.close()

    def fetch(self, request: Request, parse: Callable[[Reply], _Parsed]) -> _Parsed:
        """Send a request and parse its reply, retrying if either raises `TransientError`."""
        url = self._locate(request)
        if time.monotonic() > self._host(url).robots_expire:
            self._read_robots(url)
        parsed = self._retrying(url, request, parse)
        self._served = True
        return parsed

    def download(
        self, request: Request, to: Path, known: SnapshotFile | None = None
    ) -> SnapshotFile | None:
        """Stream a file to disk without decompressing it.

        Return None if the host says that the file `known` is still current.
        """
        conditions = known.conditions if known else {}
        request = replace(
            request,
            save_to=to,
            headers={"Accept-Encoding": "identity", **conditions},
            also_read=(304,) if conditions else (),
        )
        try:
            reply = self.fetch(request, lambda reply: reply)
        except BaseException:
            to.unlink(missing_ok=True)
            raise
        if reply.status == 304:
            to.unlink(missing_ok=True)
            return None
        validators = reply.headers.get("etag"), reply.headers.get("last-modified")
        return SnapshotFile(reply.url, sha256_of(to), now(), *validators)

    def _locate(self, request: Request) -> httpx.URL:
        if not request.path.startswith("/"):
            return self._permitted(request.path)
        prefix = self._base.path.rstrip("/")
        # A base URL may be given with or without the API's own path.
        path = request.path.removeprefix(prefix) if prefix.startswith("/api") else request.path
        return httpx.URL(str(self._base).rstrip("/") + path, params=request.query or None)

    def _permitted(self, link: str) -> httpx.URL:
        """Parse a link from the source's index, refusing it unless it is on the source's hosts."""
        try:
            url = httpx.URL(link)
        except httpx.InvalidURL as error:
            raise PageError(f"The source names a file at {link!r}, which is no address.") from error
        declared = _stays_on_host(self._base, url) or _stays_on_host(self._second, url)
        local = url.scheme == "http" and is_loopback(str(url)) and is_loopback(str(self._base))
        if url.userinfo or not (declared or local):
            raise PageError(f"The source names a file at {_origin(url)}, which is not its own.")
        return url

    def _host(self, url: httpx.URL) -> Host:
        if url.netloc not in self._hosts:
            self._hosts[url.netloc] = (
                Host(url, self.pace, self._timeout, self._key, self._contact)
                if url.netloc == self._base.netloc
                else Host(url, self.pace.for_other_host(url), self._timeout)
            )
        return self._hosts[url.netloc]

    def _read_robots(self, page: httpx.URL) -> None:
        try:
            text = self._retrying(page.join(ROBOTS.path), ROBOTS, lambda reply: reply.text)
        except GoneError:
            text = ""
        except PageError as error:
            raise CrawlError(f"{error} Without robots.txt nothing is crawled.") from error
        host = self._host(page)
        host.robots = robots = Protego.parse(text)
        host.robots_expire = time.monotonic() + _ROBOTS_LIFETIME
        rate = robots.request_rate(ROBOT_NAME)
        by_rate = rate.seconds / rate.requests if rate and rate.requests else 0
        host.pace.obey_crawl_delay(max(by_rate, robots.crawl_delay(ROBOT_NAME) or 0))

    def _retrying(
        self, url: httpx.URL, request: Request, parse: Callable[[Reply], _Parsed]
    ) -> _Parsed:
        pace = self._host(url).pace
        fault: TransientError | None = None
        for attempt in range(1, ATTEMPTS + 1):
            try:
                parsed = parse(self._follow(url, request))
            except TransientError as error:
                fault = error
                pace.failed(attempt, too_fast=isinstance(error, TooFastError))
            except PageError as error:
                error.args = (f"{url}: {error}.",)
                raise
            except OutOfBudgetError:
                # A run spent on errors from first to last must not pass for a success.
                if fault is None or self._served:
                    raise
                break
            else:
                pace.succeeded()
                return parsed
        if isinstance(fault, TooFastError):
            raise RefusedError(
                "The site keeps answering 429, too many requests.", _TOO_FAST_COOLDOWN
            )
        raise TransientError(f"{url}: {fault}, at every attempt.") from fault

    def _follow(self, url: httpx.URL, request: Request) -> Reply:
        host = self._host(url)
        outgoing = host.build(url, request)
        for _ in range(_MAX_REDIRECTS + 1):
            if request is not ROBOTS and not host.robots.can_fetch(str(outgoing.url), ROBOT_NAME):
                raise BarredError("robots.txt disallows it")
            response, body = host.exchange(outgoing, request)
            if response.next_request is None:
                return Reply(str(url), body, response.status_code, response.headers)
            target = response.next_request.url
            if request is ROBOTS and _may_hold_robots(outgoing.url, target):
                host = self._host(target)
                outgoing = host.build(target, ROBOTS)
            elif _stays_on_host(outgoing.url, target):
                outgoing = response.next_request
            else:
                raise PageError(f"it redirects to {_origin(target)}, which is not followed")
        raise PageError("it redirects in circles")


def _stays_on_host(origin: httpx.URL, target: httpx.URL) -> bool:
    return origin.netloc == target.netloc and target.scheme in (origin.scheme, "https")


def _may_hold_robots(origin: httpx.URL, target: httpx.URL) -> bool:
    """Return whether a redirect of robots.txt to `target` may be followed.

    Any web host is allowed, except that a public site may not redirect into a private network.
    """
    is_web = target.scheme in ("http", "https") and bool(target.host) and not target.userinfo
    return is_web and (_is_private(origin) or not _is_private(target))


def _is_private(url: httpx.URL) -> bool:
    try:
        return not ipaddress.ip_address(url.host).is_global
    except ValueError:
        return is_loopback(str(url))


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"
