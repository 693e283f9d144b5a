"""The last few pages that did not parse, kept for diagnosis without names or keys."""

import re
from pathlib import Path

from decklore.crawl.adapter import Reply
from decklore.crawl.state import now
from decklore.files import write_whole
from decklore.sources import SOURCES
from decklore.store.folder import DataFolder

KEPT_SAMPLES = 5

_MAX_BYTES = 512 << 10
_JSON_TEXT = rb'"(?:[^"\\]|\\.)*"?'
# Where the sites put people's names.
_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rb"(?:/users?/|/u/|[?&]player=)([^/\"'&<>\s]+)",
        rb"<a\b[^<>]{0,300}(?:player|/users?/)[^<>]{0,300}>\s*([^<]*[^<\s])",
        rb"Updated \w+\.? \d+, \d+ by (\S+)",
    )
]
_JSON_NAMES = re.compile(
    rb'("(?:name|username|displayName|id|avatar|discord\w*|email|decklist)"\s*:\s*)' + _JSON_TEXT
)


def keep_sample(folder: DataFolder, source: str, reply: Reply) -> Path:
    directory = folder.cache / "failed-pages" / source
    path = directory / f"{now():%Y%m%dT%H%M%S.%f}.txt"
    body = reply.body
    if key := SOURCES[source].key():
        body = body.replace(key.encode(), b"[key]")
    write_whole(path, f"{reply.url}\n\n".encode() + _without_names(body[:_MAX_BYTES]))
    for old in sorted(directory.glob("*.txt"))[:-KEPT_SAMPLES]:
        old.unlink()
    return path


def _without_names(body: bytes) -> bytes:
    names = {name for pattern in _NAMES for name in pattern.findall(body)}
    if names:
        # A name found in one place is taken out everywhere: titles and comments repeat it.
        anywhere = b"|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        body = re.sub(rb"(?<!\w)(?:" + anywhere + rb")(?!\w)", b"[name]", body)
    return _JSON_NAMES.sub(rb'\1"[name]"', body)
