"""Reads an HTTP response within size limits, and detects when a site is refusing the crawler."""

import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from decklore.crawl.adapter import MAX_PAGE_BYTES, Request
from decklore.crawl.errors import PageError, TransientError
from decklore.crawl.state import now

_START_BYTES = 64 << 10
_LONGEST_WAIT = 365 * 86_400.0
_BLOCK_PAGE = re.compile(
    rb"<title>\s*(?:Just a moment(?:\.\.\.|\xe2\x80\xa6)|Attention Required! \| Cloudflare)\s*<"
    rb"|<\w+[^<>]{0,200}\sid=[\"']?challenge-error-text",
    re.IGNORECASE,
)


def read_body(response: httpx.Response, request: Request, check: Callable[[], None]) -> bytes:
    """Read and decompress a response's body, calling `check` after each chunk.

    If the request has `save_to`, the body is written there as it came, and only its start is
    returned.
    """
    if request.save_to and response.status_code == 200:
        with request.save_to.open("w+b") as file:
            file.writelines(_raw_chunks(response, request.max_bytes, check))
            file.seek(0)
            return file.read(_START_BYTES)
    limit = MAX_PAGE_BYTES if request.save_to else request.max_bytes
    # httpx would unpack each chunk whole, and a small one can hold gigabytes.
    packed = response.headers.get("content-encoding", "").lower() in ("gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    for chunk in _raw_chunks(response, sys.maxsize if request.cut_at_limit else limit, check):
        try:
            body += unpacker.decompress(chunk, limit + 1 - len(body)) if packed else chunk
        except zlib.error as error:
            raise TransientError("the compressed answer is damaged") from error
        if request.cut_at_limit and len(body) > limit:
            return bytes(body[: max(body.rfind(end, 0, limit) for end in b"\r\n") + 1])
        _check_size(len(body), limit)
    if packed and response.num_bytes_downloaded and not unpacker.eof:
        raise TransientError("the answer was cut short")
    return bytes(body)


def _raw_chunks(response: httpx.Response, limit: int, check: Callable[[], None]) -> Iterator[bytes]:
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and response.status_code != 304:
        _check_size(int(declared), limit)
    for chunk in response.iter_raw():
        _check_size(response.num_bytes_downloaded, limit)
        check()
        yield chunk


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise PageError(f"the answer is larger than the limit of {limit >> 20} MiB")


def refusal_in_head(response: httpx.Response, *, is_robots: bool) -> str | None:
    if response.headers.get("cf-mitigated", "").lower() == "challenge":
        return "The site answered with a challenge meant to keep programs out."
    # S3 answers 403 for any file that it lacks, robots.txt too.
    if response.status_code in (403, 451) and not is_robots:
        return f"The site refuses this crawler (status {response.status_code})."
    return None


def refusal_in_body(body: bytes) -> str | None:
    # Only a page can be a block page: in JSON the same words are somebody's deck description.
    if body[:256].lstrip().startswith(b"<") and _BLOCK_PAGE.search(body[:_START_BYTES]):
        return "The site answered with a challenge or block page meant to keep programs out."
    return None


def retry_after(headers: httpx.Headers) -> float | None:
    """Return the seconds that a Retry-After header asks to wait, or None if there is none.

    A date is compared with the site's own clock, since ours may be ahead.
    """
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(float(value), _LONGEST_WAIT)
    if until := http_date(value):
        wait = until - (http_date(headers.get("date", "")) or now())
        return min(max(wait.total_seconds(), 0), _LONGEST_WAIT)
    return None


def http_date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
