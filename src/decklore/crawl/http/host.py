"""Holds the connection to one host, and turns HTTP statuses into crawl errors."""

import math
import time
from functools import cache
from importlib.metadata import version
from urllib.parse import quote

import httpx
from protego import Protego
from socksio import SOCKSError

from decklore.crawl.adapter import Request
from decklore.crawl.errors import (
    CrawlError,
    GoneError,
    OfflineError,
    PageError,
    RefusedError,
    TooFastError,
    TransientError,
)
from decklore.crawl.http import responses
from decklore.crawl.http.pace import Pace
from decklore.crawl.http.proxies import proxy_for, proxy_variables
from decklore.settings import is_loopback

ROBOT_NAME = "decklore"
ROBOTS = Request("/robots.txt", max_bytes=1 << 20, cut_at_limit=True)

_CONNECT_TIMEOUT = 5.0
_BYTES_A_TIMEOUT = 4 << 20
_UNCONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError)

_certificates = cache(httpx.create_ssl_context)


def user_agent(contact: str | None) -> str:
    # Escaped as in a URL, so that it can end neither the comment nor the header.
    reach = f"; {quote(contact, safe='@:/+?=&#<> ')}" if contact else ""
    purpose = f"Commander deck statistics; obeys robots.txt{reach}"
    return f"{ROBOT_NAME}/{version('decklore')} ({purpose})"


class Host:
    def __init__(
        self, url: httpx.URL, pace: Pace, timeout: float, key: str = "", contact: str | None = None
    ) -> None:
        self.pace = pace
        self.requests = 0
        self.robots = Protego.parse("")
        self.robots_expire = -math.inf
        self._loopback = is_loopback(str(url))
        self._proxy = None if self._loopback else proxy_for(url)
        self._key = key
        self._timeout = timeout
        self._connected = False
        self._http = httpx.Client(
            headers={"User-Agent": user_agent(contact), "Accept-Encoding": "gzip"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT)),
            proxy=self._proxy,
            trust_env=False,
            verify=_certificates(),
        )

    def close(self) -> None:
        self._http.close()

    def build(self, url: httpx.URL, request: Request) -> httpx.Request:
        method = "GET" if request.form is None and request.json is None else "POST"
        headers = {"Accept": request.accept, **request.headers}
        if self._key and request is not ROBOTS:
            headers["Authorization"] = self._key
        return self._http.build_request(
            method, url, data=request.form, json=request.json, headers=headers
        )

    def exchange(self, outgoing: httpx.Request, request: Request) -> tuple[httpx.Response, bytes]:
        """Wait until the host may be asked, then send one request.

        Return a usable response or a redirect, with its body. Anything else raises an error.
        """
        with self.pace.turn():
            self.requests += 1
            try:
                response = self._http.send(outgoing, stream=True)
                try:
                    self._connected = True
                    self.pace.answered()
                    body = self._read(response, request)
                finally:
                    response.close()
            except (httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
                if isinstance(error, _UNCONNECTED) and not self._connected:
                    hint = f"Check {proxy_variables()}." if self._proxy else "Are you offline?"
                    raise OfflineError(
                        f"Cannot reach {outgoing.url.host} ({error}). {hint}"
                    ) from error
                self._connected = True
                slow = isinstance(error, httpx.TimeoutException)
                problem = "the site did not answer in time" if slow else "the connection broke"
                raise TransientError(problem) from error
        if response.next_request is None:
            self._check_status(response.status_code, request)
        return response, body

    def _read(self, response: httpx.Response, request: Request) -> bytes:
        """Act on the response's headers, then read its body.

        Refusals and Retry-After are handled first, since the body may never arrive whole.
        """
        wait = responses.retry_after(response.headers)
        if refusal := responses.refusal_in_head(response, is_robots=request is ROBOTS):
            raise RefusedError(refusal, max(wait or 0, RefusedError.USUAL_SECONDS))
        if wait is None and response.status_code == 429:
            wait = 1 if self._loopback else 60
        if wait is not None:
            self.pace.hold(wait)
        deadline = time.monotonic() + self._timeout * max(1, request.max_bytes / _BYTES_A_TIMEOUT)

        def check() -> None:
            if time.monotonic() > deadline:
                raise TransientError("the answer came too slowly")
            self.pace.control.check_stop()

        body = responses.read_body(response, request, check)
        if refusal := responses.refusal_in_body(body):
            raise RefusedError(refusal)
        return body

    def _check_status(self, status: int, request: Request) -> None:
        if status == 200 or status in request.also_read:
            return
        if status == 429:
            raise TooFastError("status 429")
        if request is ROBOTS and 200 < status < 300:
            return
        if status in (404, 410) or (request is ROBOTS and 400 <= status < 500):
            raise GoneError("it does not exist")
        if status >= 500 or status == 408:
            raise TransientError(f"status {status}")
        if status == 401 and self._key:
            raise CrawlError("The site does not accept the key (status 401). Check it.")
        if status == 401:
            raise RefusedError("The site wants a login (status 401).")
        raise PageError(f"status {status}")
