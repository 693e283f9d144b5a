"""The user's `aliases.tsv`. It is added to a catalog as that is opened, so edits count at once."""

import logging
from functools import cache
from pathlib import Path

from decklore.cards.aliases import read_aliases, with_own_aliases
from decklore.cards.catalog import Catalog
from decklore.store.folder import DataFolder

logger = logging.getLogger(__name__)


def own_aliases(folder: DataFolder) -> dict[str, str]:
    return read_aliases(folder.aliases) if folder.aliases.exists() else {}


def with_folder_aliases(catalog: Catalog, folder: DataFolder) -> Catalog:
    aliases = own_aliases(folder)
    for alias, name in aliases.items():
        if not catalog.find(name):
            _report_unknown(folder.aliases, alias, name)
    return with_own_aliases(catalog, aliases)


@cache
def _report_unknown(path: Path, alias: str, name: str) -> None:
    """Cached, so that each alias is reported once."""
    logger.warning("%s: the alias %r names %r, which is no card.", path, alias, name)
