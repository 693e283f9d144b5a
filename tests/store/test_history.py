"""Whatever is imported, crawled, removed, undone, redone or merged, nothing is lost unasked.

The model keeps every copy for ever and ranks them one by one, as docs/store.md words it.
"""

import json
import shutil
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from tempfile import mkdtemp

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

from decklore.importing import import_paths
from decklore.pipeline.accept.accepted import accept_decks
from decklore.store.folder import DataFolder
from decklore.store.raw import decks as raw
from decklore.store.raw import removals
from decklore.store.raw.decks import RawStore
from tests.handmade import raw_deck, store_cards

KEYS = st.tuples(st.sampled_from(["club", "mtgtop8"]), st.sampled_from("ab"))
DAYS = st.sampled_from([None, date(2025, 1, 1), date(2025, 6, 1)])


@dataclass(frozen=True)
class Deck:
    key: tuple[str, str]
    day: date | None
    is_whole: bool
    event: str

    @property
    def cards(self):
        return {"Swamp": 99 if self.is_whole else 9}


@dataclass
class Copy:
    deck: Deck
    step: float
    """An import's number. A crawl lies between two."""
    corrects: bool = False


DECKS = st.builds(Deck, KEYS, DAYS, st.booleans(), st.sampled_from("xy"))


class History(RuleBasedStateMachine):
    def __init__(self, template):
        super().__init__()
        self.folder = DataFolder(shutil.copytree(template, Path(mkdtemp(dir=template.parent), "d")))
        self.copies, self.last_number, self.crawls = [], 2, 0
        self.standing = {}
        """What `undo` can take back, by number: None for an import, else what was removed."""
        self.undone, self.erased = {}, []

    def expected(self):
        removed = {number: what for number, what in self.standing.items() if what}
        out = set(self.undone) | set(removed.values())
        best = {}
        for key in {copy.deck.key for copy in self.copies}:
            since = max((n for n, what in removed.items() if what in (key, key[0])), default=0)
            copies = [
                copy
                for copy in self.copies
                if copy.deck.key == key and copy.step not in out
                if not since or (copy.corrects and copy.step > since)
            ]
            last = max((copy.step for copy in copies if copy.corrects), default=0)
            overruled = {copy.deck for copy in copies if copy.step < last}
            overruled -= {copy.deck for copy in copies if copy.step == last}
            if decks := [copy.deck for copy in copies if copy.deck not in overruled]:
                best[key] = max(
                    reversed(decks), key=lambda one: (one.is_whole, one.day or date.min)
                )
        return best

    @rule(decks=st.lists(DECKS, min_size=1, max_size=3), replace=st.sampled_from([0, 0, 1]))
    def import_decks(self, decks, replace):
        path = self.folder.root.parent / "decks.jsonl"
        lines = [
            {"source": deck.key[0], "id": deck.key[1], "format": "duel", "event": deck.event}
            | {"commanders": ["Black Queen"], "cards": deck.cards, "date": deck.day}
            for deck in decks
        ]
        path.write_text("\n".join(json.dumps(line, default=str) for line in lines))
        number = import_paths(self.folder, [path], replace=bool(replace)).number
        assert number == self.last_number + 1
        earlier = list(self.copies)
        self.copies += [
            Copy(deck, self.last_number + 1, bool(replace))
            for deck in decks
            if replace or deck.key not in self.erased or any(deck == c.deck for c in earlier)
        ]
        self.last_number, self.standing[number] = number, None

    @rule(key=KEYS, is_whole=st.booleans())
    def crawl(self, key, is_whole):
        self.crawls += 1
        deck = Deck(key, date(2025, 3, 1) + timedelta(self.crawls), is_whole, "crawled")
        facts = {"source": key[0], "updated": deck.day, "event": deck.event}
        RawStore(self.folder).add([raw_deck(key[1], cards=deck.cards, size=0, **facts)])
        if key not in self.erased:
            self.copies.append(Copy(deck, self.last_number + 0.5))

    def _remove(self, what, erase=False, **named):
        store = RawStore(self.folder)
        removals.remove(store, removals.plan_removal(store, erase=erase, **named))
        self.last_number += 1
        self.standing[self.last_number] = what

    @precondition(lambda self: self.copies)
    @rule(data=st.data(), how=st.sampled_from(["source", "deck", "deck", "erase"]))
    def remove_decks(self, data, how):
        key = data.draw(st.sampled_from(self.copies)).deck.key
        if how == "source":
            self._remove(key[0], source=key[0])
        else:
            self._remove(key, how == "erase", source=key[0], source_id=key[1])
        if how == "erase":
            self.erased += [key, self.last_number]
            self.copies = [copy for copy in self.copies if copy.deck.key != key]

    def _imports(self):
        removed = self.standing.values()
        return [n for n, what in self.standing.items() if what is None and n not in removed]

    @precondition(lambda self: self._imports())
    @rule(data=st.data(), erase=st.booleans())
    def remove_import(self, data, erase):
        number = data.draw(st.sampled_from(self._imports()))
        self._remove(number, erase, import_number=number)
        if erase:
            self.erased.append(self.last_number)
            self.copies = [copy for copy in self.copies if copy.step != number]

    def _undoable(self):
        removed = [n for n, what in self.standing.items() if what and n not in self.erased]
        return self._imports() + removed

    @precondition(lambda self: self._undoable())
    @rule(data=st.data())
    def undo(self, data):
        number = data.draw(st.sampled_from(self._undoable()))
        removals.undo(self.folder, number)
        self.undone[number] = self.standing.pop(number)

    @precondition(lambda self: self.undone)
    @rule(data=st.data())
    def redo(self, data):
        number = data.draw(st.sampled_from(sorted(self.undone)))
        removals.redo(self.folder, number)
        self.standing[number] = self.undone.pop(number)

    @precondition(lambda self: self.copies)
    @rule()
    def merge(self):
        RawStore(self.folder).compact()

    @precondition(lambda self: self.expected())
    @rule()
    def build(self):
        accepted = accept_decks(self.folder)
        judged = [accepted.decks, accepted.rejections]
        keys = [key for frame in judged for key in frame.select("source", "source_id").rows()]
        assert sorted(keys) == sorted(self.expected())

    @invariant()
    def the_right_copies_count_and_no_import_is_lost(self):
        store = RawStore(self.folder)

        def decks(copies):
            rows = store.with_columns(copies, "event").iter_rows(named=True)
            return {
                Deck(
                    (row["source"], row["source_id"]), row["updated"], row["is_whole"], row["event"]
                )
                for row in rows
            }

        assert store.damage() == {}
        assert decks(store.current("updated", "is_whole")) == set(self.expected().values())
        imported = {copy.deck for copy in self.copies if copy.deck.event != "crawled"}
        assert imported <= decks(store.copies()) <= {copy.deck for copy in self.copies}


@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
def test_nothing_is_lost_unasked(tmp_path, monkeypatch):
    monkeypatch.setattr(raw, "_SMALL_BATCHES_KEPT", 1)
    template = DataFolder(tmp_path / "template")
    store_cards(template)
    run_state_machine_as_test(
        lambda: History(template.root), settings=settings(max_examples=10, stateful_step_count=20)
    )
