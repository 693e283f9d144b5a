"""`decklore crawl`."""

from typing import Annotated

from cyclopts import Parameter, validators
from msgspec.structs import replace

from decklore.cli.console import err, out
from decklore.cli.options import DEFAULT_DATA, Data
from decklore.crawl.run import crawl_source, why_off
from decklore.errors import InputError
from decklore.settings import BASE_URL_FORM, is_base_url, load_settings
from decklore.sources import SOURCES
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore

_POSITIVE = Parameter(validator=validators.Number(gt=0))


def crawl(
    source: Annotated[str, Parameter(choices=list(SOURCES))],
    /,
    *,
    base_url: str | None = None,
    max_decks: Annotated[int | None, _POSITIVE] = None,
    minutes: Annotated[float | None, _POSITIVE] = None,
    force: Annotated[bool, Parameter(negative="")] = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """Fetch one source into the raw store: what is new first, then on from where it stopped.

    Example: `decklore crawl mtgtop8 --minutes 30 && decklore build`

    Parameters
    ----------
    source
        Some need your opt-in (see `decklore init`), and topdeck a key in TOPDECK_API_KEY.
    base_url
        Another address for the source, such as a mirror.
    max_decks
        Stop after this many new or changed decks.
    minutes
        Stop a site after this long. Default: 8, unless --max-decks is given.
    force
        Accept a download that was refused for being older or smaller than the stored one.
    """
    if force and SOURCES[source].kind != "download":
        raise InputError(f"--force is for downloads, and {source} is a deck site. Leave it out.")
    folder = DataFolder(data)
    folder.refuse_demo()
    settings = load_settings(folder)
    if base_url is not None:
        if not is_base_url(base_url):
            raise InputError(f"--base-url must be {BASE_URL_FORM}.")
        moved = replace(settings.source(source), base_url=base_url)
        settings = replace(settings, sources={source: moved})

    if reason := why_off(source, folder, settings):
        raise InputError(f"{source}: {reason}")
    result = crawl_source(
        source,
        folder,
        RawStore(folder),
        settings,
        max_decks=max_decks,
        minutes=minutes,
        force=force,
        progress=err.print,
    )
    (out if result.ok else err).print(f"{source}: {result.message}", soft_wrap=True)
    if result.new or result.changed or (result.ok and SOURCES[source].kind == "download"):
        out.print(f"{SOURCES[source].credit}: {SOURCES[source].link}", soft_wrap=True)
    return 0 if result.ok else 1
