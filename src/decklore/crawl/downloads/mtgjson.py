"""MTGJSON: cards and sets first, then other names of cards and the Commander precons."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from decklore.cards.aliases import printing_aliases
from decklore.cards.mtgjson import read_set_list
from decklore.crawl.adapter import Reply, Request
from decklore.crawl.harvest import Harvest
from decklore.crawl.problems import GoneError, PageError, TransientError, UnparsableError
from decklore.crawl.state import Checked, now, seconds_until
from decklore.decks.files.precons import parse_precon
from decklore.decks.record import PRECON_SOURCE
from decklore.files import UNFINISHED_SUFFIX, read_bytes, write_whole
from decklore.store.cards import (
    SnapshotKind,
    add_aliases,
    add_snapshot,
    snapshot_checksum,
    snapshots,
)

_MAX_BYTES = 256 << 20
_ENDINGS = (".json.xz", ".json")
_WEEK = 7 * 86_400.0
# These hold most of the other names that turn up in decks, and they keep growing.
_MAIN_NAME_SETS = ("OM1", "SLD")
_MORE_NAME_SETS = ("IKO", "LCC", "LTC", "PIP", "REX", "SLC", "SLP", "SLX", "TLE", "VOC", "VOW")
_FIRST_RESKIN = date(2020, 4, 1)

_Data = TypeVar("_Data")


class _File(Struct, Generic[_Data]):
    data: _Data


class _Product(Struct, rename="camel"):
    code: str
    name: str
    file_name: str
    type: str
    release_date: str | None = None


def fetch(harvest: Harvest) -> None:
    # Nothing can be built without cards, so they are fetched whatever the budget.
    with harvest.client.without_deadline():
        for kind in ("AtomicCards", "SetList"):
            _snapshot(harvest, kind)

    sets = read_set_list(snapshots(harvest.folder, "SetList")[0])
    for card_set in sets:
        if card_set.code in _MAIN_NAME_SETS:
            _names(harvest, card_set.code, _WEEK)
    _precons(harvest)
    for card_set in sets:
        # Bonus sheets are where crossovers put their reskins.
        sheet = card_set.type == "masterpiece"
        recent = (card_set.release_date or date.max) >= _FIRST_RESKIN
        if card_set.code in _MORE_NAME_SETS or (sheet and recent):
            _names(harvest, card_set.code, 4 * _WEEK)


def _snapshot(harvest: Harvest, kind: SnapshotKind) -> None:
    def keep(reply: Reply) -> None:
        with _on_disk(harvest, reply) as path:
            add_snapshot(harvest.folder, kind, path)
        harvest.notes.append(f"New {'card' if kind == 'AtomicCards' else 'set'} list.")

    _download(harvest, kind, snapshot_checksum(harvest.folder, kind), keep)


def _names(harvest: Harvest, code: str, lifetime: float) -> None:
    def keep(reply: Reply) -> None:
        with _on_disk(harvest, reply) as path:
            add_aliases(harvest.folder, printing_aliases(read_bytes(path, _MAX_BYTES), code))

    _keep_fresh(harvest, quote(code, safe=""), lifetime, keep)


def _precons(harvest: Harvest) -> None:
    def keep(reply: Reply) -> None:
        harvest.take(parse_precon(reply.body, "the deck"))
        harvest.flush()

    stored = harvest.store.stored(PRECON_SOURCE)
    products = sorted(_products(harvest), key=lambda one: one.release_date or "", reverse=True)
    # Those never fetched come before those that are only looked at again.
    for product in sorted(products, key=lambda one: f"{one.code}/{one.name}" in stored):
        name = f"decks/{quote(product.file_name, safe='')}"
        _keep_fresh(harvest, name, 13 * _WEEK, keep, endings=(".json",))


def _products(harvest: Harvest) -> list[_Product]:
    path = harvest.folder.cache / "commander-precons.json"

    def keep(reply: Reply) -> None:
        with _on_disk(harvest, reply) as packed:
            listed = msgspec.json.decode(read_bytes(packed, _MAX_BYTES), type=_File[list[_Product]])
        if not (products := [one for one in listed.data if one.type == "Commander Deck"]):
            raise UnparsableError("it lists no Commander deck")
        write_whole(path, msgspec.json.encode(products))

    def cached() -> list[_Product]:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=list[_Product])
        return []

    if not cached():
        harvest.state.files.pop("DeckList", None)
    _keep_fresh(harvest, "DeckList", 0, keep)
    return cached()


def _keep_fresh(
    harvest: Harvest,
    name: str,
    lifetime: float,
    keep: Callable[[Reply], None],
    endings: tuple[str, ...] = _ENDINGS,
) -> None:
    """A file that the build can do without: its failure does not end the run."""
    checked = harvest.state.files.get(name)
    if checked and -seconds_until(checked.at) < lifetime:
        return
    try:
        checksum = _download(harvest, name, checked.checksum if checked else None, keep, endings)
    except GoneError:
        harvest.notes.append("Some precons or sets are not on the site.")
    except PageError as error:
        harvest.fail(error)
    else:
        harvest.state.files[name] = Checked(checksum, now())
        harvest.save()


def _download(
    harvest: Harvest,
    name: str,
    known: str | None,
    keep: Callable[[Reply], None],
    endings: tuple[str, ...] = _ENDINGS,
) -> str:
    """Give a file to `keep` if its checksum is not `known`, and return that checksum."""
    harvest.report(f"fetching {name}")
    for ending in endings[:-1]:
        with suppress(GoneError):
            return _download_as(harvest, f"/{name}{ending}", known, keep)
    return _download_as(harvest, f"/{name}{endings[-1]}", known, keep)


def _download_as(
    harvest: Harvest, path: str, known: str | None, keep: Callable[[Reply], None]
) -> str:
    def verify(checksum: str, reply: Reply) -> bool:
        if sound := hashlib.sha256(reply.body).hexdigest() == checksum:
            keep(reply)
        return sound

    # A second round, since the day's new build may come out between the two requests.
    for _ in range(2):
        checksum = harvest.fetch(Request(f"{path}.sha256"), _read_checksum)
        request = Request(path, max_bytes=_MAX_BYTES)
        if checksum == known or harvest.fetch(request, partial(verify, checksum)):
            return checksum
    raise PageError(f"{path[1:]} does not match its checksum. The last good copy is kept.")


def _read_checksum(reply: Reply) -> str:
    text = reply.text.strip().lower()
    if re.match(r"[0-9a-f]{64}\b", text):
        return text[:64]
    if re.fullmatch(r"[0-9a-f]*", text):
        raise TransientError("the checksum was cut short")
    raise UnparsableError("it is no SHA-256 checksum")


@contextmanager
def _on_disk(harvest: Harvest, reply: Reply) -> Iterator[Path]:
    # Named so that the next writer clears it away if this one is killed.
    path = harvest.folder.cache / f"download{UNFINISHED_SUFFIX}"
    path.parent.mkdir(exist_ok=True)
    try:
        path.write_bytes(reply.body)
        yield path
    finally:
        path.unlink(missing_ok=True)
