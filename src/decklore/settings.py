"""`decklore.toml` in the data folder: every setting is optional."""

import ipaddress
import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from decklore.errors import InputError
from decklore.files import decode, read_bytes
from decklore.store.folder import DataFolder

SourceName = Literal["mtgjson", "mtgtop8", "edhtop16", "topdeck", "tappedout", "archidekt"]

_MAX_BYTES = 1 << 20
_Keys = tuple[str, ...]


class SourceSettings(Struct, frozen=True, kw_only=True):
    enabled: bool | None = None
    base_url: str | None = None
    pace: Annotated[float, Meta(gt=0, le=300)] | None = None
    timeout: Annotated[float, Meta(gt=0, le=600)] = 30.0
    minutes: Annotated[float, Meta(gt=0)] | None = None
    max_decks: Annotated[int, Meta(gt=0)] | None = None


class BuildSettings(Struct, frozen=True, kw_only=True):
    cluster: Annotated[str, Meta(min_length=1)] | None = None


class Settings(Struct, frozen=True, kw_only=True):
    sources: dict[str, SourceSettings] = {}
    build: BuildSettings = BuildSettings()

    def source(self, name: str) -> SourceSettings:
        return self.sources.get(name, SourceSettings())


_EXPECTED = {
    "enabled": "true or false",
    "base_url": 'an address such as "https://example.org", with no password or query',
    "pace": "the seconds between requests, above 0 and up to 300, such as 7.5",
    "timeout": "seconds, above 0 and up to 600, such as 30",
    "minutes": "a number above 0, such as 8",
    "max_decks": "a whole number above 0, such as 500",
    "cluster": 'the address of a Dask scheduler, such as "tcp://127.0.0.1:8786"',
}


class _MistakeError(Exception):
    def __init__(self, keys: _Keys, problem: str) -> None:
        super().__init__(problem)
        self.keys = keys


def load_settings(folder: DataFolder) -> Settings:
    path = folder.settings
    if not path.exists():
        return Settings()
    text = decode(read_bytes(path, _MAX_BYTES)).replace("\N{NO-BREAK SPACE}", " ")
    try:
        return _settings(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        raise InputError(
            f"{path}, line {line}: {str(error).partition(' (at ')[0]}. Write each table once, as "
            '[sources.NAME], and under it lines such as enabled = true or base_url = "https://…".'
        ) from error
    except _MistakeError as mistake:
        raise InputError(f"{path}, line {_line_of(mistake.keys, text)}: {mistake}") from mistake


def is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return reachable and url.isprintable() and not re.search(r"[\s@?#\\]", url)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _settings(document: dict[str, Any]) -> Settings:
    tables = _table(document, (), Settings.__struct_fields__)
    sources = _table(tables.get("sources", {}), ("sources",), get_args(SourceName))
    return Settings(
        sources={
            name: SourceSettings(**_values(table, ("sources", name), SourceSettings))
            for name, table in sources.items()
        },
        build=BuildSettings(**_values(tables.get("build", {}), ("build",), BuildSettings)),
    )


def _table(table: object, keys: _Keys, known: Collection[str]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise _MistakeError(
            keys, f"{keys[-1]} is a table: write [{'.'.join(keys)}] with its settings below."
        )
    plain: dict[str, Any] = {}
    for written, value in table.items():
        key = _plain(written)
        if key not in known:
            raise _MistakeError((*keys, key), f"{written!r} is unknown here. {_hint(key, known)}")
        if key in plain:
            raise _MistakeError((*keys, key), f"{key} is given twice. Keep one.")
        plain[key] = value
    return plain


def _hint(key: str, known: Collection[str]) -> str:
    if key in ("moxfield", "deckstats"):
        return "That site shuts crawlers out. Export a deck there and use `decklore import`."
    if key in ("key", "api_key", "token"):
        return "A key belongs in the environment, as TOPDECK_API_KEY, never in this file."
    if key in get_args(SourceName):
        return f"Did you mean [sources.{key}]?"
    if key in _EXPECTED:
        return f"It belongs under [{'build' if key == 'cluster' else 'sources.NAME'}]."
    if close := get_close_matches(key, known, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from {', '.join(known)}."


def _values(table: object, keys: _Keys, shape: type[Struct]) -> dict[str, Any]:
    types = {field.name: field.type for field in msgspec.structs.fields(shape)}
    values = {}
    for key, value in _table(table, keys, types).items():
        mistake = _MistakeError((*keys, key), f"{key} must be {_EXPECTED[key]}.")
        try:
            values[key] = msgspec.convert(value, types[key], strict=False)
        except msgspec.ValidationError as error:
            raise mistake from error
        if key == "base_url" and not is_base_url(str(value)):
            raise mistake
    return values


def _plain(key: str) -> str:
    return key.strip(" \t\"'").lower().replace("-", "_")


def _line_of(keys: _Keys, text: str) -> int:
    """The line that spells out most of these keys, since tomllib keeps no positions."""
    table: _Keys = ()
    best, best_line = 0, 1
    for number, line in enumerate(text.split("\n"), start=1):
        if header := re.match(r"\s*\[+([^\]]+)\]", line):
            written = table = tuple(map(_plain, header[1].split(".")))
        elif assignment := re.match(r"([^#=]+)=", line):
            written = (*table, *map(_plain, assignment[1].split(".")))
        else:
            continue
        shared = min(len(written), len(keys))
        if shared > best and written[:shared] == keys[:shared]:
            best, best_line = shared, number
    return best_line
