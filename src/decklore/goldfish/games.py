"""The state of many games of one deck. The last axis of an array is the game."""

from collections import defaultdict
from functools import reduce
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from decklore.cards.mana.costs import mana_mask
from decklore.cards.mana.lands import Condition
from decklore.cards.text.effects import SELF, Amount, Untap, Zone
from decklore.cards.text.play import Source
from decklore.colours import COLOURS, LAND_TYPES
from decklore.goldfish.playbook import Action, Numbers, Playbook
from decklore.goldfish.pool import Counts, can_pay

Flags = NDArray[np.bool_]


def add_copies(
    held: NDArray[np.integer], cards: int | Numbers, games: Numbers, change: int
) -> None:
    """Change each game's count of its card, in an array by card and game."""
    counts, places = held.reshape(-1), cards * held.shape[1] + games
    counts[places] = counts.take(places) + change


class Games:
    """Methods take `games`, the numbers of the games that they concern, with none repeated."""

    def __init__(self, book: Playbook, order: NDArray[np.int16], *, logs: bool = False) -> None:
        """`order` has a row for each game: the library's slots from the top down."""
        size, cards = len(order), len(book.cards)
        dtype = np.int8 if book.copies.max() < np.iinfo(np.int8).max else np.int16
        self.book, self.turn, self.everyone = book, 0, np.arange(size)
        self.log: list[str] | None = [] if logs else None
        """The moves of the only game, if they are wanted."""

        self.zones = {zone: np.zeros((cards, size), dtype) for zone in get_args(Zone)}
        """The copies of each card in each zone. Commanders start in the hand."""
        self.hand, self.battlefield = self.zones["hand"], self.zones["battlefield"]
        self.zones["library"][:] = book.copies[:, None]
        self.hand[book.commanders] = 1
        self.ready = np.zeros((cards, size), dtype)
        """The copies on the battlefield whose abilities can still be activated in this turn."""
        self.untapped = np.zeros((cards, size), dtype)
        """The copies whose mana has been put in the pool in this turn."""
        self.played_on = np.zeros((cards, size), np.int8)
        """The last turn in which each card was cast or entered, or 0."""

        self.lands, self.land_drops, self.mana, self.spent = np.zeros((4, size), np.int16)
        self.tokens = np.zeros((2, size), np.int16)
        """Treasures, and tokens that give colourless mana."""
        self.tapped_tokens = np.zeros((2, size), np.int16)
        views = 2 if book.has_commander_mana else 1
        self.pool = np.zeros((views, len(book.rows.masks), size), np.int16)
        """The unspent mana: first that for any spell, and last that for a commander."""
        self.capacity = np.zeros_like(self.pool[0])
        """The pool for a commander if everything were untapped."""
        self.token_mana, self.new_token_mana = np.zeros((2, *self.capacity.shape), np.int16)
        """The mana that tokens make in every turn, and that of the tokens made in this turn."""
        self.counters: dict[int, Counts] = defaultdict(lambda: np.zeros(size, np.int16))
        """The counters on each card that keeps any."""
        self.untaps_in_combat: list[tuple[Untap, Numbers]] = []
        self.given_up = np.zeros(size, np.intp)
        """The card that was last sacrificed or discarded."""
        self.tapped_helpers = np.zeros(size, np.int16)
        """The permanents that have paid for convoke or improvise in this turn."""
        self.is_monarch = np.zeros(size, np.bool_)
        self.spells_cast = np.zeros(size, np.int16)
        self.has_paid = np.zeros(size, np.bool_)
        self.has_news = np.zeros(size, np.bool_)
        """Whether a game gained cards or mana, so that more plays may have become possible."""

        self._order = order
        self._slots_by_card = np.argsort(book.slots, kind="stable")
        self._first_copy = book.copies.cumsum() - book.copies
        self._drawn = np.zeros(size, np.intp)
        self._searched_out = np.zeros(order.shape, np.bool_)
        self._on_top = np.zeros(size, np.int16)

    def note(self, text: str, card: int | None = None) -> None:
        if self.log is not None:
            self.log.append(text if card is None else text.replace("{}", self.book.name(card), 1))

    def move(self, cards: int | Numbers, games: Numbers, source: Zone, to: Zone) -> None:
        for zone, change in ((source, -1), (to, 1)):
            # Nothing comes back from exile, so it is not counted.
            if zone != "exile":
                add_copies(self.zones[zone], cards, games, change)
        if to == "top":
            self._on_top[games] += 1

    def search_out(self, cards: Numbers, games: Numbers) -> None:
        """Mark a copy of each game's card as gone from the library's order.

        The copy is chosen without regard to its place, so the rest is as good as shuffled.
        """
        gone, starts = self._searched_out.reshape(-1), games * self._order.shape[1]
        positions = self._first_copy.take(cards)
        while len(starts):
            places = starts + self._slots_by_card.take(positions)
            was_gone = gone.take(places)
            gone[places] = True
            starts, positions = starts[was_gone], positions[was_gone] + 1

    def draw(self, games: Numbers, to: Zone = "hand") -> None:
        """Take the top card of each library that has one."""
        if (stacked := self._on_top.take(games) > 0).any():
            self._draw_stacked(games[stacked], to)
            games = games[~stacked]
        width, searched_out = self._order.shape[1], self._searched_out.reshape(-1)
        while len(games := games[self._drawn.take(games) < width]):
            depths = self._drawn.take(games)
            self._drawn[games] = depths + 1
            slots = self._order.reshape(-1).take(games * width + depths)
            places = games * width + slots
            is_there = ~searched_out.take(places)
            searched_out[places] = True
            self._take(self.book.slots.take(slots[is_there]), games[is_there], "library", to)
            games = games[~is_there]

    def count(self, kind: str, games: Numbers, zone: Zone = "battlefield") -> Counts:
        if kind in ("land", "lands") and zone == "battlefield":
            return self.lands.take(games)
        cards = self.book.in_play_as(kind) if zone == "battlefield" else self.book.of_kind(kind)
        found: Counts = self.copies(cards, games, zone).sum(axis=0, dtype=np.int16)
        return found

    def copies(self, cards: Numbers, games: Numbers, zone: Zone) -> NDArray[np.integer]:
        """Return the copies of some cards in a zone, by card and game."""
        held = self.zones[zone]
        if games is self.everyone:
            return held[cards]
        if len(games) * 16 < len(self.everyone):
            return held.reshape(-1).take(cards[:, None] * len(self.everyone) + games)
        return held[cards].take(games, axis=1)

    def holds(self, condition: Condition, games: Numbers) -> Flags:
        found = self.count(condition.kind, games, condition.zone)
        return (found >= condition.least) & (found <= condition.most)

    def amount(self, amount: Amount, card: int, games: Numbers) -> Counts:
        """Return what an amount in the text of `card` comes to."""
        if not amount.kind:
            return np.full(len(games), amount.times, np.int16)
        measured = self._measure(amount, card, games)
        return np.minimum(amount.times * measured, amount.most).astype(np.int16)

    def cost(self, action: Action, games: Numbers) -> Counts:
        """Return the rows of an action's cost, less any discounts."""
        discounts = [] if action.ability else self.book.discounts(action.card)
        if not discounts:
            return action.cost
        cost = np.repeat(action.cost, len(games), axis=1)
        for giver, position in discounts:
            kind, amount, symbols = self.book.plays[giver].discounts[position]
            givers = 1 if kind == SELF else self.battlefield[giver].take(games)
            less = self.amount(amount, giver, games)
            if amount.measure == "idle":
                less = np.maximum(less - self.tapped_helpers.take(games), 0)
            cost[0] -= givers * less
            for symbol in symbols:
                if symbol in action.symbols:
                    is_owed = cost[self.book.rows.masks.index(symbol)] > 0
                    cost -= self.book.rows.demand((symbol,)) * (is_owed & (givers > 0))
        cost[0] = np.maximum(cost[0], cost[-1] if len(cost) > 1 else 0)
        return cost

    def view(self, action: Action) -> int:
        """Return the position in `pool` of the mana that may pay for an action."""
        return -1 if action.card in self.book.commanders and not action.ability else 0

    def pay(self, action: Action, games: Numbers) -> None:
        cost, pool = self.cost(action, games), self.pool.take(games, axis=-1)
        if len(pool) > 1 and self.view(action):
            # Restricted mana pays first.
            pool[-1] -= cost
            pool[0] = np.minimum(pool[0], pool[-1])
        else:
            pool -= cost
        if not action.ability and action.card in self.book.helped_spells:
            self.tapped_helpers[games] += len(action.symbols) - cost[0]
        self.has_paid[games] = True
        self.set_pool(games, pool)

    def add_mana(self, games: Numbers, mana: Counts) -> None:
        self.set_pool(games, self.book.rows.added(self.pool.take(games, axis=-1), mana))
        self.mana[games] = np.maximum(self.mana.take(games), self.pool[-1, 0].take(games))
        self.has_news[games] = True

    def set_pool(self, games: Numbers, pool: Counts) -> None:
        rows = self.pool.reshape(-1, len(self.everyone))
        for row, counts in zip(rows, pool.reshape(-1, len(games)), strict=True):
            row[games] = counts

    def tapped_for_mana(self, card: int, games: Numbers, pool: Counts) -> Counts:
        """Return these games' pools after one copy of a card is tapped in its best way."""
        rows, ways = self.book.rows, []
        for source in self.book.plays[card].sources:
            mana, paid = self.mana_of(source, card, games), pool
            if source.mana_cost:
                cost = rows.demand(source.mana_cost)
                is_paid = can_pay(pool, cost)[..., None, :]
                mana, paid = mana * is_paid, pool - cost * is_paid
                ways.append(rows.added(pool, 0 * mana))
            ways.append(rows.added(paid, mana))
        return reduce(np.maximum, ways)

    def mana_of(self, source: Source, card: int, games: Numbers) -> Counts:
        """Return what one of a card's sources makes, by view of the pool, row and game."""
        mana = self.book.rows.supply(source.makes.mana)[None]
        if source.makes.amount != Amount():
            mana = mana * self.amount(source.makes.amount, card, games)
        if source.mirrors:
            mana = mana * (self.capacity.take(games, axis=1) > 0)
        if source.condition:
            mana = mana * self.holds(source.condition, games)
        if source.only_for is not None:
            allowed = [False, self.book.pays_for_commander(source)][: len(self.pool)]
            mana = mana * np.array(allowed)[:, None, None]
        return mana

    def _draw_stacked(self, games: Numbers, to: Zone) -> None:
        self._on_top[games] -= 1
        self._take(self.zones["top"].take(games, axis=1).argmax(axis=0), games, "top", to)

    def _take(self, cards: Numbers, games: Numbers, source: Zone, to: Zone) -> None:
        self.move(cards, games, source, to)
        if self.log is not None and self.turn and len(games):
            verbs = {"hand": "Draws", "graveyard": "Mills"}
            self.note(f"{verbs.get(to, 'Looks at')} {{}}.", cards[0])

    def _measure(self, amount: Amount, card: int, games: Numbers) -> NDArray[np.integer]:
        book, measure = self.book, amount.measure
        if measure in ("count", "revealed"):
            return self.count(
                amount.kind, games, "battlefield" if measure == "count" else "revealed"
            )
        if measure.startswith("lost"):
            sizes = book.powers if measure == "lost power" else book.mana_values
            return sizes.take(self.given_up.take(games))
        if measure == "domain":
            has_type = np.array([self.count(kind.lower(), games) > 0 for kind in LAND_TYPES])
            types: Counts = has_type.sum(axis=0, dtype=np.int16)
            return types
        if measure == "counters":
            return self.counters[card].take(games)
        return self._measure_permanents(amount, card, games)

    def _measure_permanents(self, amount: Amount, card: int, games: Numbers) -> NDArray[np.integer]:
        book, measure = self.book, amount.measure
        if amount.kind == SELF:
            return np.full(len(games), book.powers[card])
        numbers = book.of_kind("permanent" if measure == "devotion" else amount.kind)
        cards, held = [book.cards[n] for n in numbers], self.copies(numbers, games, "battlefield")
        if measure == "colours":
            masks = np.array([mana_mask(one.colours) for one in cards], np.uint8)[:, None]
            colours: NDArray[np.uint8] = np.bitwise_or.reduce(masks * (held > 0), axis=0)
            return np.bitwise_count(colours)
        if measure == "devotion":
            symbols = [[one.mana_cost.count(colour) for one in cards] for colour in COLOURS]
            return (np.array(symbols, np.int16) @ held).max(axis=0)  # type: ignore[no-any-return]
        if measure == "makers":
            weights = [int(bool(book.plays[n].sources) and n != card) for n in numbers]
        elif measure == "idle":
            weights = [int(not book.plays[n].sources or n == card) for n in numbers]
        elif measure == "greatest mana value":
            weights = book.mana_values[numbers].tolist()
        else:
            weights = book.powers[numbers].tolist()
        column = np.array(weights, np.int16)[:, None]
        if measure.startswith("greatest"):
            return (column * (held > 0)).max(axis=0, initial=0)  # type: ignore[no-any-return]
        return (column * held).sum(axis=0)  # type: ignore[no-any-return]
