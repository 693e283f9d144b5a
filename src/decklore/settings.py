"""Reads and validates `decklore.toml` in the data folder. Every setting is optional."""

import ipaddress
import re
import tomllib
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from decklore.decks.record import PRECON_SOURCE, source_key
from decklore.errors import InputError
from decklore.files import decode, read_bytes
from decklore.sources import CREDITED, SOURCES
from decklore.store.folder import DataFolder

BASE_URL_FORM = "an address such as https://example.org, with no password or query"
CONTACT_FORM = "an email or web address, such as you@example.org"

_MAX_BYTES = 1 << 20
_MAX_CONTACT = 200
_LOOPBACK_PACE = 0.05

_Table = TypeVar("_Table", bound=Struct)


class SourceSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    enabled: bool | None = None
    base_url: str | None = None
    pace: Annotated[float, Meta(gt=0, le=300)] | None = None
    timeout: Annotated[float, Meta(gt=0, le=600)] = 30.0
    minutes: Annotated[float, Meta(gt=0)] | None = None
    max_decks: Annotated[int, Meta(gt=0)] | None = None
    contact: str | None = None
    foreign_names: bool = False

    def __post_init__(self) -> None:
        if self.base_url is not None and not is_base_url(self.base_url):
            raise ValueError(f"base_url must be {BASE_URL_FORM}")
        if self.contact is not None and not is_contact(self.contact):
            raise ValueError(f"contact must be {CONTACT_FORM}")


class ClusterSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    cluster: Annotated[str, Meta(min_length=1)] | None = None


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    sources: dict[str, SourceSettings] = {}
    build: ClusterSettings = ClusterSettings()

    def source(self, name: str) -> SourceSettings:
        return self.sources.get(_normalise_key(name), SourceSettings())

    def address(self, name: str) -> str:
        return (self.source(name).base_url or SOURCES[name].base_url).rstrip("/")

    def pace(self, name: str) -> float:
        wanted = self.source(name).pace
        if is_loopback(self.address(name)):
            return wanted or _LOOPBACK_PACE
        return max(wanted or 0, SOURCES[name].pace)

    def why_off(self, name: str) -> str | None:
        """Explain why a source is off and how to change that, or return None if it is on."""
        source, chosen = SOURCES[name], self.source(name)
        place = f"under `[sources.{name}]` in the data folder's decklore.toml"
        is_own_server = is_loopback(self.address(name))
        if chosen.enabled is False:
            return f"Switched off in the settings. To switch it on, put `enabled = true` {place}."
        if source.opt_in and not chosen.enabled and not is_own_server:
            return (
                f"Off until you opt in. {source.terms} To accept these terms, run `decklore init`, "
                f"or put `enabled = true` {place}."
            )
        if source.needs_contact and not chosen.contact and not is_own_server:
            return f'Off until it has your contact. Put `contact = "you@example.org"` {place}.'
        if source.key_variable and not source.key():
            return (
                f"Off until {source.key_variable} is in the environment; {source.link} gives out "
                f"keys. {source.terms}"
            )
        return None


def load_settings(folder: DataFolder) -> Settings:
    if not folder.settings.exists():
        return Settings()
    text = decode(read_bytes(folder.settings, _MAX_BYTES)).replace("\N{NO-BREAK SPACE}", " ")
    try:
        return _parse_settings(_with_normalised_keys(tomllib.loads(text)), folder)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{folder.settings}: {error}. Write each table once, as [sources.NAME], and under it "
            'lines such as enabled = true or base_url = "https://example.org".'
        ) from error
    except InputError as error:
        raise InputError(f"{folder.settings}: {error}") from error


def is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return reachable and url.isprintable() and not re.search(r"[\s@?#\\]", url)


def is_contact(text: str) -> bool:
    return text.isprintable() and len(text) <= _MAX_CONTACT and bool(re.search(r"\S[@.]\S", text))


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _parse_settings(document: dict[str, Any], folder: DataFolder) -> Settings:
    # Each source is checked alone first, since msgspec's errors leave out a dictionary's keys.
    sources = document.get("sources")
    tables = sources if isinstance(sources, dict) else {}
    for name, table in tables.items():
        if name not in CREDITED and name not in (stored := _stored_sources(folder)):
            known = ", ".join(dict.fromkeys([*SOURCES, *stored]))
            raise InputError(f"{name!r} is no source. Choose from {known}.")
        _validate(
            table,
            SourceSettings,
            f"Under [sources.{name}], write any of {', '.join(SourceSettings.__struct_fields__)}. "
            "A key belongs in the environment, as TOPDECK_API_KEY.",
        )
    return _validate(document, Settings, "The tables are [sources.NAME], and [build] with cluster.")


def _stored_sources(folder: DataFolder) -> list[str]:
    """Return the name of every source that the raw store has held decks from.

    Erased sources are included, since otherwise erasing one would make its settings invalid.
    """
    # The raw store loads polars, which most commands that read the settings do not use.
    from decklore.store.raw.decks import RawStore
    from decklore.store.raw.log import read_log

    known = {PRECON_SOURCE, *RawStore(folder).sources(), *read_log(folder).sources}
    return sorted(set(map(_normalise_key, known)))


def _validate(table: object, shape: type[_Table], advice: str) -> _Table:
    try:
        return msgspec.convert(table, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{str(error).replace('`$.', '`')}. {advice}") from error


def _with_normalised_keys(table: dict[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for written, value in table.items():
        if (key := _normalise_key(written)) in plain:
            raise InputError(f"{key!r} is given twice. Keep one.")
        plain[key] = _with_normalised_keys(value) if isinstance(value, dict) else value
    return plain


def _normalise_key(key: str) -> str:
    return source_key(key).replace("-", "_")
