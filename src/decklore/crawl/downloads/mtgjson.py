"""MTGJSON: the card list, then prices, foreign names and precons, each of which may fail alone.

Its robots.txt bars the JSON files and allows the parquet ones.
"""

from decklore.crawl.downloads.fetching import update
from decklore.crawl.harvest import Harvest
from decklore.crawl.problems import PageError
from decklore.store.digests.mtgjson import CARDS, FOREIGN_NAMES, PRECONS, PRICES, precon_decks
from decklore.store.downloads import Download, read_download
from decklore.words import counted


def fetch(harvest: Harvest) -> None:
    # Nothing can be built without cards, so they are fetched whatever the budget.
    with harvest.client.without_deadline():
        _update(harvest, CARDS)
    foreign_names = [FOREIGN_NAMES] if harvest.settings.foreign_names else []
    for download in (PRICES, *foreign_names, PRECONS):
        try:
            _update(harvest, download)
        except PageError as error:
            harvest.fail(error)
    _take_precons(harvest)


def _update(harvest: Harvest, download: Download) -> None:
    update(harvest, download, "/parquet/{}".format, has_checksums=True)


def _take_precons(harvest: Harvest) -> None:
    cards, precons = (read_download(harvest.folder, each) for each in (CARDS, PRECONS))
    if not (cards and precons):
        return
    decks = precon_decks(precons.tables["lines"], cards.tables["printings"])
    if waiting := precons.tables["lines"]["id"].n_unique() - len(decks):
        harvest.notes.append(f"Left out {counted(waiting, 'precon')} with cards not yet listed.")
    harvest.take_listed(decks)
