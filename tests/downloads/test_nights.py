"""Whatever a publisher serves each night, the right file is in use and the history is whole.

The model remembers every file that was served, and judges each as docs/downloads.md words it.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from shutil import copytree
from tempfile import mkdtemp
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from decklore.corpus.questions.health import check_health
from decklore.crawl.run import crawl_source
from decklore.demo.site import PATHS
from decklore.settings import Settings, SourceSettings
from decklore.store.downloads.download import read_download, read_history
from decklore.store.downloads.mtgjson import PRICES
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from decklore.store.raw.history import History
from tests.downloads.publishing import parquet

PATH = "/api/v5/parquet/AllPricesToday.parquet"
FIRST_DAY = date(2026, 1, 30)


@dataclass(frozen=True)
class PriceFile:
    day: date = FIRST_DAY
    price: float = 1.0
    dollar_prices: int = 100
    euro_prices: int = 100
    is_cut_short: bool = False

    def content(self, uuids):
        offer = {"date": str(self.day), "source": "paper", "price_type": "retail"}
        rows = [
            offer | {"uuid": uuid, "currency": currency, "price": self.price}
            for currency, count in (("USD", self.dollar_prices), ("EUR", self.euro_prices))
            for uuid in uuids[:count]
        ]
        return parquet(rows)[: -5 if self.is_cut_short else None]

    def is_as_good_as(self, other):
        return (
            other.day <= self.day <= date.today()
            and self.dollar_prices >= 0.9 * other.dollar_prices
            and self.euro_prices >= 0.9 * other.euro_prices
        )


class Nights(RuleBasedStateMachine):
    def __init__(self, template, site, crawl, uuids):
        super().__init__()
        self.folder = DataFolder(copytree(template, Path(mkdtemp(dir=template.parent), "data")))
        self.site, self.crawl, self.uuids = site, crawl, uuids
        self.served = PriceFile()
        self.accepted = [self.served]
        """The files that were kept since the last one that was forced, that one included."""
        self.history = {self.served.day: self.served}
        self.is_behind = False
        """Whether the last night's file was refused."""

    def night(self, file, force=False):
        self.served, self.site.files[PATH] = file, file.content(self.uuids)
        result = self.crawl(self.folder, force)
        if file == self.accepted[-1]:
            self.is_behind = False
        else:
            is_good = force or all(map(file.is_as_good_as, self.accepted))
            self.is_behind = file.is_cut_short or not is_good
            if not self.is_behind:
                self.accepted = [file] if force else [*self.accepted, file]
                self.history[file.day] = file
        return result

    @rule(
        days=st.sampled_from([1, 1, 1, 2, 0, -1, -700, 30_000]),
        price=st.sampled_from([1.0, 2.5]),
        dollar_prices=st.sampled_from([100, 100, 100, 94, 86, 76, 0]),
        euro_prices=st.sampled_from([100, 100, 100, 100, 76]),
        is_cut_short=st.sampled_from([False] * 5 + [True]),
    )
    def publish(self, days, **facts):
        file = PriceFile(self.accepted[-1].day + timedelta(days), **facts)
        assert self.night(file).ok != self.is_behind

    @precondition(lambda self: self.is_behind)
    @rule()
    def serve_the_same_again(self):
        assert not self.night(self.served).ok

    @precondition(lambda self: self.is_behind and self.served.day <= date.today())
    @rule()
    def force(self):
        assert self.night(self.served, force=True).ok != self.served.is_cut_short

    @rule()
    def fail_to_record_the_history(self):
        last = self.accepted[-1]
        file = PriceFile(last.day + timedelta(1))
        with patch.object(History, "record", side_effect=OSError("No space left on device")):
            assert not self.night(file).ok
        self.the_right_file_is_in_use_and_every_good_day_is_kept()
        assert self.night(file).ok

    @invariant()
    def a_refusal_is_announced(self):
        assert check_health(self.folder).ok != self.is_behind

    @invariant()
    def the_right_file_is_in_use_and_every_good_day_is_kept(self):
        stored, right = read_download(self.folder, PRICES), self.accepted[-1]
        prices = stored.tables["prices"]
        found = (prices["eur"].max(), prices["usd"].count(), prices["eur"].count())
        assert PriceFile(stored.snapshot.as_of, *found) == right

        days = pl.concat(read_history(self.folder, PRICES)).group_by("day")
        facts = days.agg(
            price=pl.max("price_eur"), usd=pl.count("price_usd"), eur=pl.count("price_eur")
        )
        assert {PriceFile(*row) for row in facts.rows()} == set(self.history.values())


@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
def test_no_older_or_poorer_file_is_used_unannounced(site, tmp_path):
    uuids = pl.read_parquet(site.files[PATH])["uuid"].unique(maintain_order=True)
    site.files[PATH] = PriceFile().content(uuids)
    with site.serving() as url:
        chosen = SourceSettings(base_url=url + PATHS["mtgjson"], pace=1e-4)

        def crawl(folder, force=False):
            sources = Settings(sources={"mtgjson": chosen})
            return crawl_source("mtgjson", folder, RawStore(folder), sources, force=force)

        template = DataFolder(tmp_path / "template")
        assert crawl(template).ok
        run_state_machine_as_test(
            lambda: Nights(template.root, site, crawl, uuids),
            settings=settings(max_examples=4, stateful_step_count=10),
        )
