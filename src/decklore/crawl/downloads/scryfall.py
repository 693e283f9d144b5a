"""Fetches Scryfall's tags for what cards do.

Scryfall's index gives the address of the day's file, which is on another host.
"""

from datetime import datetime

from msgspec import Struct

from decklore.crawl.adapter import Reply, Request
from decklore.crawl.downloads.fetching import update
from decklore.crawl.errors import UnparsableError
from decklore.crawl.session import CrawlSession
from decklore.store.downloads.scryfall import TAGS


class _BulkFile(Struct):
    type: str
    jsonl_download_uri: str = ""
    updated_at: datetime | None = None


class _Index(Struct):
    data: list[_BulkFile]


def fetch(session: CrawlSession) -> None:
    listed = session.fetch(Request("/bulk-data", accept="application/json"), _read_index)
    as_of = listed.updated_at.date() if listed.updated_at else None
    update(session, TAGS, lambda _: listed.jsonl_download_uri, as_of=as_of)


def _read_index(reply: Reply) -> _BulkFile:
    for listed in reply.json(_Index).data:
        if listed.type == "oracle_tags" and listed.jsonl_download_uri:
            return listed
    raise UnparsableError("it lists no file of Oracle tags")
