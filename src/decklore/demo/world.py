"""Generates a world of cards and decks with planted patterns that an analysis should find."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from decklore.decks.record import PRECON_SOURCE, Format, RawDeck
from decklore.demo.cards import CardPool, InventedCard, InventedLeader
from decklore.demo.deck_builder import FIRST_DAY, LAST_DAY, DeckBuilder
from decklore.demo.downloads import edhrec_files, scryfall_files, spellbook_files, store_files
from decklore.demo.lore import LORE
from decklore.demo.mtgjson import json_files, parquet_files
from decklore.demo.tournaments import PLAYERS, tournament
from decklore.importing import import_paths
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore

SOURCE = "demo"

FAULTS = {
    10: "unknown_card",
    20: "size",
    30: "commander",
    40: "colour",
    50: "singleton",
    60: "duplicate",
}
"""The reason for which the build must reject a deck, by the deck's number."""
_COUNTED_DECKS = 2_000
"""The approximate number of decks behind the invented EDHREC counts for the world's leaders."""
_FEWEST_COUNTED_DECKS = 5
_DECKLESS_COUNTED_DECKS = 200


class World:
    """An invented set of cards, decks and downloads.

    Deck number n depends only on the seed and n, so a larger world extends a smaller one.

    `tail` is the number of cards with no planted role. `tournaments` is the share of decks
    that are cEDH or Duel Commander, in events of which every player is listed.
    """

    def __init__(
        self, size: int = 1500, *, seed: int = 0, tail: int = 900, tournaments: float = 0.0
    ) -> None:
        self.size = size
        self._seed = seed
        self._tournaments = tournaments
        self.pool = pool = CardPool(tail)
        self._leader_totals = list(accumulate(leader.share for leader in pool.leaders))
        self._builders: dict[str, DeckBuilder] = {}
        self._events: dict[tuple[int, Format], list[RawDeck]] = {}

        self.cards: dict[str, InventedCard] = {card.name: card for card in pool.all()}
        self.leaders = pool.leaders
        self.deckless_leaders = pool.deckless_leaders
        """Commanders that appear in EDHREC's counts but lead none of the world's decks."""

    def combos(self, identity: str = "WUBRG") -> list[tuple[str, str]]:
        """Return the planted combos that fit a colour identity, each as two names in order."""
        return [
            (min(a.name, b.name), max(a.name, b.name))
            for a, b in self.pool.combos
            if a.fits(identity) and b.fits(identity)
        ]

    def decks(self) -> Iterator[RawDeck]:
        return map(self.deck, range(self.size))

    def season(self, events: int) -> list[RawDeck]:
        """Return the entries of `events` Duel Commander events, which are not among `decks`."""
        first = self.size // PLAYERS + 1
        return [
            deck for event in range(first, first + events) for deck in self._event(event, "duel")
        ]

    def deck(self, number: int) -> RawDeck:
        deck = self._legal_deck(number)
        return self._illegal_deck(deck, FAULTS[number]) if number in FAULTS else deck

    @cached_property
    def precons(self) -> list[RawDeck]:
        """Two preconstructed products, which are not among `decks`."""
        code, card_set = list(LORE.sets.items())[-1]
        return [
            RawDeck(
                source=PRECON_SOURCE,
                source_id=f"{code}/{name}",
                format="commander",
                commanders=leader.names,
                cards=self._builder(leader).build(leader, card_set.released, Random(name)),
                updated=card_set.released,
            )
            for name, leader in (
                ("Grim Banquet", self.leaders[0]),
                ("Deep Secrets", self.leaders[3]),
            )
        ]

    @cached_property
    def mtgjson(self) -> dict[str, bytes]:
        """The content of `AtomicCards.json` and `SetList.json`."""
        return json_files(self.cards.values())

    @cached_property
    def downloads(self) -> dict[str, dict[str, bytes]]:
        """Each publisher's files, by source and name."""
        return {
            "mtgjson": parquet_files(self.cards, self.precons),
            "edhrec": edhrec_files(self._counted_decks(), self.cards),
            "spellbook": spellbook_files(LORE.known_combos, self.cards),
            "scryfall": scryfall_files(self.cards.values()),
        }

    def write_card_files(self, directory: Path) -> tuple[Path, Path]:
        """Write AtomicCards and SetList, and return their paths."""
        directory.mkdir(parents=True, exist_ok=True)
        paths = directory / "AtomicCards.json", directory / "SetList.json"
        for path in paths:
            path.write_bytes(self.mtgjson[path.name])
        return paths

    def store_cards(self, folder: DataFolder) -> None:
        with TemporaryDirectory() as directory:
            for path in self.write_card_files(Path(directory)):
                import_paths(folder, [path])

    def store_downloads(self, folder: DataFolder, *sources: str) -> None:
        """Store the downloads of these publishers, or of all four. Precons are not stored."""
        store_files(
            folder, {source: self.downloads[source] for source in sources or self.downloads}
        )

    def fill(self, folder: DataFolder) -> None:
        """Put the downloads and decks straight into a raw store, and mark it as invented."""
        with folder.writing():
            folder.mark_as_demo()
            self.store_downloads(folder)
            RawStore(folder).add(self.decks())

    def _counted_decks(self) -> dict[InventedLeader, list[dict[str, int | None]]]:
        """Generate the decks behind EDHREC's counts, which are not among `decks`."""
        sizes = {
            leader: max(_FEWEST_COUNTED_DECKS, round(leader.share * _COUNTED_DECKS))
            for leader in self.leaders
        } | dict.fromkeys(self.deckless_leaders, _DECKLESS_COUNTED_DECKS)
        random = Random("EDHREC")
        return {
            leader: [self._builder(leader).build(leader, LAST_DAY, random) for _ in range(size)]
            for leader, size in sizes.items()
        }

    def _builder(self, leader: InventedLeader) -> DeckBuilder:
        if leader.identity not in self._builders:
            self._builders[leader.identity] = DeckBuilder(self.pool, leader.identity)
        return self._builders[leader.identity]

    def _legal_deck(self, number: int) -> RawDeck:
        event, seat = divmod(number, PLAYERS)
        chance = Random(f"{self._seed} {event}")
        if event * PLAYERS > max(FAULTS) and chance.random() < self._tournaments:
            return self._event(event, chance.choice(("cedh", "duel")))[seat]
        random = Random(self._seed << 40 | number)
        [leader] = random.choices(self.leaders, cum_weights=self._leader_totals)
        day = FIRST_DAY + timedelta(random.randrange((LAST_DAY - FIRST_DAY).days))
        return RawDeck(
            source=SOURCE,
            source_id=deck_id(number),
            format="commander",
            commanders=leader.names,
            cards=self._builder(leader).build(leader, day, random),
            updated=day,
        )

    def _event(self, event: int, format: Format) -> list[RawDeck]:
        if (event, format) not in self._events:
            self._events[event, format] = tournament(
                SOURCE,
                [deck_id(event * PLAYERS + seat) for seat in range(PLAYERS)],
                format,
                self.leaders,
                lambda leader, day, random: self._builder(leader).build(leader, day, random),
                Random(f"{self._seed} {event} {format}"),
            )
        return self._events[event, format]

    def _illegal_deck(self, deck: RawDeck, reason: str) -> RawDeck:
        """Return a deck that the build must reject for `reason`.

        It is a mono-black deck with exactly one fault, or a later copy of the first deck.
        """
        if reason == "duplicate":
            return replace(self.deck(0), source_id=deck.source_id, updated=LAST_DAY)
        leader = self.leaders[0]
        cards = self._builder(leader).build(leader, FIRST_DAY, Random(reason))
        commanders, (first, second, *_) = leader.names, cards
        del cards[first]
        match reason:
            case "unknown_card":
                cards["Sunstone Rign"] = 1
            case "colour":
                cards["Meadow Finch"] = 1
            case "singleton":
                cards[second] = 2
            case "commander":
                cards[commanders[0]], commanders = 1, [first]
        return replace(deck, commanders=commanders, cards=cards)


def deck_id(number: int) -> str:
    return f"invented-deck-{number:07}"
