"""A deck prepared for play: its cards by number, their costs, and the order of a turn's plays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from decklore.cards.card import Card, fixed_part
from decklore.cards.mana.costs import ANY_MANA, parse_cost, union
from decklore.cards.mana.deck_sources import counts_as
from decklore.cards.mana.land_play import LandPlay, land_play
from decklore.cards.mana.lands import Condition, played_faces, plays_as_land
from decklore.cards.search import card_filter
from decklore.cards.text.card_kinds import is_of_kind
from decklore.cards.text.effects import SELF, AddMana, Effect, MakeSources, Move
from decklore.cards.text.play import Ability, Play, Source
from decklore.cards.text.play_reader import read_play
from decklore.decks.combos import Combo
from decklore.decks.rules import Deck
from decklore.goldfish.pool import Counts, ManaRows
from decklore.goldfish.stand_ins import UNKNOWN

Numbers = NDArray[np.intp]
"""The numbers of some cards, or of some games."""

Pieces = list[list[int]]
"""A combo: for each of its pieces, the cards that can be that piece."""

Offer = tuple[tuple[int, ...], Condition | None]
"""Mana that a land could give, with what must then be in play."""

MOST_CARDS = 500
"""The largest deck that is played. The scores in `choices` have room for no more."""

_PLAIN_X = 2
"""What X is taken to be in a spell whose effect is not modelled."""


class Action(NamedTuple):
    """Casting a card or, with an `ability`, activating it."""

    card: int
    symbols: tuple[int, ...]
    cost: Counts
    sacrifices: Sequence[Move]
    effects: Sequence[Effect]
    ability: Ability | None = None


@dataclass(frozen=True)
class Setup:
    """A deck to be played. Two setups with `slots` of one length are shuffled alike."""

    deck: Deck
    slots: Sequence[Card]
    """The library, with an entry for every copy."""
    combos: Sequence[Combo] = ()
    format: str = "commander"

    @classmethod
    def of(cls, deck: Deck, combos: Sequence[Combo] = (), format: str = "commander") -> Self:
        """Lay the library out by name, so that the order of a file's lines changes no game."""
        slots = sorted(deck.library.elements(), key=lambda card: card.name)
        return cls(deck, slots + [UNKNOWN] * deck.unknown_copies, combos, format)

    @property
    def free_mulligans(self) -> int:
        return 0 if self.format == "duel" else 1


class Playbook:
    """Numbers the lands first, then the other cards of the library, and the commanders last.

    A spell with a land on its back has two numbers: it is drawn as the spell, and becomes the land
    if it is played as one.
    """

    def __init__(self, setup: Setup) -> None:
        deck, distinct = setup.deck, list(dict.fromkeys(setup.slots))
        lands = [card for card in distinct if plays_as_land(card)]
        spells = [card for card in distinct if not card.is_land]
        self.setup, self.cards = setup, [*lands, *spells, *deck.commanders]
        self.lands = [land_play(card, deck.sources, setup.format) for card in lands]
        self.plays: list[Play] = [*self.lands, *map(read_play, self.cards[len(lands) :])]
        self.commanders = list(range(len(lands) + len(spells), len(self.cards)))
        numbers = {card: number for number, card in enumerate([*lands, *spells])}
        self.slots = np.array([numbers[card] for card in setup.slots], np.intp)
        self.copies = np.bincount(self.slots, minlength=len(self.cards))
        self.drawn_as = np.array([numbers[card] for card in lands], np.intp)
        """For each land, the number that it has in the hand."""

        self._symbols = {
            number: _symbols(self.cards[number], self.plays[number])
            for number in range(len(lands), len(self.cards))
            if self.cards[number].mana_cost
        }
        activations = [
            symbol
            for play in self.plays
            for cost in [one.mana_cost for one in play.abilities]
            + [one.mana_cost for one in play.sources]
            for symbol in cost
        ]
        self.rows = ManaRows([*activations, *(s for cost in self._symbols.values() for s in cost)])
        self._kinds: dict[str, Numbers] = {}
        self._kinds_in_play: dict[str, Numbers] = {}
        self.combos = [self._pieces(combo) for combo in setup.combos]
        self.pieces = {card for combo in self.combos for piece in combo for card in piece}

    def of_kind(self, kind: str) -> Numbers:
        """Return the numbers of the cards that a phrase of rules text names."""
        if kind not in self._kinds:
            phrase = self.setup.deck.sources.spending.with_chosen_type(kind)
            self._kinds[kind] = np.flatnonzero(
                [
                    is_of_kind(card, phrase, self._type_line(number))
                    for number, card in enumerate(self.cards)
                ]
            )
        return self._kinds[kind]

    def in_play_as(self, kind: str) -> Numbers:
        """Return `of_kind`, with the lands that gain such a type on the battlefield."""
        if kind not in self._kinds_in_play:
            lands = [
                n for n, card in enumerate(self.cards) if card.is_land and counts_as(card, kind)
            ]
            self._kinds_in_play[kind] = np.union1d(self.of_kind(kind), np.array(lands, np.intp))
        return self._kinds_in_play[kind]

    def is_of_kind(self, card: int, kind: str) -> bool:
        return card in self.of_kind(kind).tolist()

    def is_land(self, card: int) -> bool:
        return card < len(self.lands)

    def land(self, card: int) -> LandPlay:
        return self.lands[card]

    def name(self, card: int) -> str:
        faces = self.cards[card].name.split(" // ")
        return faces[-1] if self.is_land(card) and not self.cards[card].is_land else faces[0]

    def curve_turn(self, card: int, last_turn: int) -> int:
        """Return the turn on which lands alone could cast a card, or else the last turn."""
        return min(max(len(self._symbols.get(card, ())), 1), last_turn)

    def watchers(self, event: str, card: int) -> list[tuple[int, Ability]]:
        """Return the abilities that trigger when this card enters, or is cast."""
        return self._watchers.get((event, card), [])

    def combos_with(self, card: int) -> list[Pieces]:
        """Return the other pieces of each combo that a card is in."""
        return self._other_pieces.get(card, [])

    def usual_mana(self, card: int) -> tuple[int, ...]:
        """Return the mana that a card is taken to offer when the player plans ahead."""
        return self._usual_mana[card]

    @cached_property
    def land_colours(self) -> list[int]:
        """For each land, the mask of the mana that it makes or can be exchanged for."""
        return [
            union(
                mana
                for card in [land, *(card for kind in play.finds for card in self.of_kind(kind))]
                for mana in self.usual_mana(card)
            )
            for land, play in enumerate(self.lands)
        ]

    @cached_property
    def land_offers(self) -> list[list[Offer]]:
        return [self._offers(land) for land in range(len(self.lands))]

    def least_cost(self, action: Action) -> int:
        """Return an amount of mana below which an action surely cannot be paid for."""
        return 0 if self.discounts(action.card) else len(action.symbols)

    def abilities(self, *events: str) -> list[tuple[int, Ability]]:
        return [pair for pair in self._abilities if pair[1].event in events]

    @cached_property
    def spells(self) -> dict[int, Action]:
        """How each card with a mana cost is cast."""
        return {
            card: Action(
                card,
                symbols,
                self.rows.demand(symbols),
                self.plays[card].sacrifices,
                self.plays[card].effects,
            )
            for card, symbols in self._symbols.items()
        }

    @cached_property
    def aims(self) -> list[Action]:
        """The commanders, cheapest first."""
        castable = [self.spells[card] for card in self.commanders if card in self.spells]
        return sorted(castable, key=lambda action: len(action.symbols))

    @cached_property
    def bursts(self) -> list[Action]:
        """Mana that can be had only once, such as a ritual's. It is saved for what matters most."""
        rituals = [spell for spell in self._library_spells if self._is_ritual(spell.card)]
        found = [*self._activations("once", "from hand"), *rituals]
        return sorted(found, key=lambda action: (len(action.symbols), len(action.sacrifices)))

    @cached_property
    def ramp(self) -> list[Action]:
        """Rocks that pay part of their own cost come first, and then what adds the most mana."""
        spells = [
            spell
            for spell in self._library_spells
            if self.plays[spell.card].ramps and not self._is_ritual(spell.card)
        ]
        abilities = [
            action for action in self._activations("activated") if self.plays[action.card].ramps
        ]
        return sorted([*spells, *abilities], key=self._ramp_order)

    @cached_property
    def rocks(self) -> list[Action]:
        """The ramp that makes mana at once."""
        return [one for one in self.ramp if not one.ability and self.immediate_mana(one.card)]

    @cached_property
    def plain_sources(self) -> dict[tuple[int, ...], list[int]]:
        """The cards that make some mana in every turn, whatever else is in play."""
        found: dict[tuple[int, ...], list[int]] = {}
        for card, play in enumerate(self.plays):
            if play.sources and all(source == Source(source.makes) for source in play.sources):
                makes = [source.makes for source in play.sources]
                if len(makes) == 1 and makes[0] == AddMana(makes[0].mana):
                    found.setdefault(makes[0].mana, []).append(card)
                elif all(one == AddMana(one.mana[:1]) for one in makes):
                    found.setdefault(self.usual_mana(card), []).append(card)
        return found

    @cached_property
    def is_plain_land(self) -> NDArray[np.bool_]:
        """For each card, whether it is a land that enters and makes mana alike in every game."""
        found = np.zeros(len(self.cards), np.bool_)
        for mana, cards in self.plain_sources.items():
            for card in filter(self.is_land, cards):
                land = self.land(card)
                varies = land.untapped_if or land.abilities or land.sacrifices
                found[card] = not varies and mana == self.usual_mana(card)
        return found

    @cached_property
    def land_supplies(self) -> Counts:
        """The pool that each land usually makes, by row and land."""
        return np.hstack([self.rows.supply(self.usual_mana(n)) for n in range(len(self.lands))])

    @cached_property
    def is_delayed(self) -> NDArray[np.bool_]:
        return np.array([play.is_delayed for play in self.plays])

    @cached_property
    def is_watched(self) -> NDArray[np.bool_]:
        """For each card, whether its entering can trigger an ability."""
        return np.array([bool(self.watchers("enters", n)) for n in range(len(self.cards))])

    @cached_property
    def other_sources(self) -> list[int]:
        """The other cards that make mana. Those whose mana costs mana come last."""
        plain = {card for cards in self.plain_sources.values() for card in cards}
        cards = [card for card, play in enumerate(self.plays) if play.sources and card not in plain]
        return sorted(cards, key=lambda n: max(len(one.mana_cost) for one in self.plays[n].sources))

    def best_to_untap(self, kind: str) -> list[int]:
        """Return the cards of a kind whose mana is sure, with those that make the most first."""
        sure = {card for cards in self.plain_sources.values() for card in cards}
        sure.update(
            card
            for card, land in enumerate(self.lands)
            if land.sources and land.sources[0] == Source(AddMana(land.sources[0].makes.mana))
        )
        cards = sorted(sure.intersection(self.of_kind(kind).tolist()))
        return sorted(cards, key=lambda card: -len(self.usual_mana(card)))

    @cached_property
    def powers(self) -> Counts:
        return np.array([max(0, fixed_part(card.power) or 0) for card in self.cards], np.int16)

    @cached_property
    def mana_values(self) -> Counts:
        return np.array([card.mana_value for card in self.cards], np.int16)

    @cached_property
    def helped_spells(self) -> set[int]:
        """The spells that permanents can be tapped to pay for, by convoke or improvise."""
        return {
            card
            for card, discounts in self._discounts.items()
            for giver, position in discounts
            if self.plays[giver].discounts[position].amount.measure == "idle"
        }

    def may_pay_for(self, burst: Action, spell: Action) -> bool:
        only_for = burst.ability.only_for if burst.ability else None
        return burst.card != spell.card and (not only_for or self.is_of_kind(spell.card, only_for))

    @cached_property
    def makes_sources(self) -> bool:
        """Whether some card makes tokens that tap for mana."""
        return any(isinstance(one, MakeSources) for play in self.plays for one in play.effects)

    @cached_property
    def dependent_cards(self) -> Numbers:
        """The cards whose mana can change when another land enters."""
        return np.flatnonzero(
            [
                bool(play.land_colours)
                or any(
                    one.condition or one.mana_cost or one.makes.amount.kind for one in play.sources
                )
                for play in self.plays
            ]
        )

    @cached_property
    def card_flow(self) -> list[Action]:
        """Tutors, and then the spells that draw cards."""
        ramp = {action.card for action in (*self.ramp, *self.bursts)}
        spells = [
            spell
            for spell in self._library_spells
            if spell.card not in ramp
            and (self.plays[spell.card].tutors or self.plays[spell.card].draws)
        ]
        return sorted(spells, key=lambda one: (not self.plays[one.card].tutors, len(one.symbols)))

    @cached_property
    def combo_spells(self) -> list[Action]:
        return [spell for spell in self._library_spells if spell.card in self.pieces]

    @cached_property
    def other_spells(self) -> list[Action]:
        """The spells that only use up spare mana, most expensive first."""
        used = {action.card for action in (*self.ramp, *self.bursts, *self.card_flow)} | self.pieces
        spells = [
            spell
            for spell in self._library_spells
            if spell.card not in used and not spell.sacrifices and self.is_only_a_spell(spell.card)
        ]
        return sorted(spells, key=lambda spell: -len(spell.symbols))

    @cached_property
    def mana_sinks(self) -> list[Action]:
        """The activated abilities that draw or find cards."""
        return [one for one in self._activations("activated") if not self.plays[one.card].ramps]

    @cached_property
    def has_commander_mana(self) -> bool:
        """Whether some mana is restricted, and may pay for a commander."""
        return any(
            source.only_for and self.pays_for_commander(source)
            for play in self.plays
            for source in play.sources
        )

    @cached_property
    def keeping_order(self) -> NDArray[np.int16]:
        """For each card, how much a player wants to keep it, from 1 up. Lands are judged apart."""
        ramp = {action.card for action in (*self.ramp, *self.bursts)}
        flow = {action.card for action in self.card_flow}

        def worth(card: int) -> tuple[float, ...]:
            kind = card in self.pieces, card in ramp, card in flow
            made = len(self.usual_mana(card)) - len(self.plays[card].sacrifices)
            return *kind, 2 * made - self.cards[card].mana_value

        order = sorted(range(len(self.cards)), key=worth)
        return (np.argsort(order) + 1).astype(np.int16)

    def pays_for_commander(self, source: Source) -> bool:
        if source.only_for in (None, "your commander"):
            return True
        return bool(source.only_for) and all(
            self.is_of_kind(card, source.only_for or "") for card in self.commanders
        )

    def is_only_a_spell(self, card: int) -> bool:
        return not plays_as_land(self.cards[card])

    def immediate_mana(self, card: int) -> tuple[int, ...]:
        """Return the mana that a permanent surely adds in the turn in which it is cast."""
        play = self.plays[card]
        sure = [
            source.makes.mana[len(source.mana_cost) :]
            for source in play.sources
            if not (play.is_delayed or source.makes.amount.kind or source.only_for is not None)
        ]
        return max(sure, key=len, default=())

    def discounts(self, card: int) -> list[tuple[int, int]]:
        """Return each card that makes this one cheaper, and the position of its discount."""
        return self._discounts.get(card, [])

    @cached_property
    def _discounts(self) -> dict[int, list[tuple[int, int]]]:
        found: dict[int, list[tuple[int, int]]] = {}
        for giver, play in enumerate(self.plays):
            for position, (kind, _, symbols) in enumerate(play.discounts):
                for card in [giver] if kind == SELF else self.of_kind(kind).tolist():
                    if set(symbols or [ANY_MANA]).intersection(self._symbols.get(card, ())):
                        found.setdefault(card, []).append((giver, position))
        return found

    @cached_property
    def _watchers(self) -> dict[tuple[str, int], list[tuple[int, Ability]]]:
        found: dict[tuple[str, int], list[tuple[int, Ability]]] = {}
        for watcher, ability in self.abilities("enters", "cast", "second spell"):
            for card in self.of_kind(ability.kind or "spell").tolist():
                found.setdefault((ability.event, card), []).append((watcher, ability))
        return found

    @cached_property
    def _other_pieces(self) -> dict[int, list[Pieces]]:
        found: dict[int, list[Pieces]] = {}
        for combo in self.combos:
            for piece in combo:
                for card in piece:
                    found.setdefault(card, []).append([one for one in combo if one is not piece])
        return found

    @cached_property
    def _usual_mana(self) -> list[tuple[int, ...]]:
        found = []
        for play in self.plays:
            usable = [source for source in play.sources if self.pays_for_commander(source)]
            made = (mana for source in usable if not source.mirrors for mana in source.makes.mana)
            colours = union(made)
            gains = [len(one.makes.mana) - len(one.mana_cost) for one in usable]
            found.append((colours,) * max([1, *gains]) if usable else ())
        return found

    @cached_property
    def _abilities(self) -> list[tuple[int, Ability]]:
        return [(card, one) for card, play in enumerate(self.plays) for one in play.abilities]

    @cached_property
    def _library_spells(self) -> list[Action]:
        return [spell for card, spell in self.spells.items() if card not in self.commanders]

    def _activations(self, *events: str) -> Iterator[Action]:
        for card, ability in self.abilities(*events):
            # A player does not give up the commander for mana or a card.
            if card not in self.commanders or all(one.kind != SELF for one in ability.sacrifices):
                symbols = ability.mana_cost
                cost = self.rows.demand(symbols)
                yield Action(card, symbols, cost, ability.sacrifices, ability.effects, ability)

    def _is_ritual(self, card: int) -> bool:
        play = self.plays[card]
        if self.cards[card].is_permanent:
            return bool(play.abilities) and play.abilities[0].event == "from hand"
        return any(isinstance(effect, AddMana) for effect in play.effects)

    def _ramp_order(self, action: Action) -> tuple[int, int, int]:
        refund = 0 if action.ability else len(self.immediate_mana(action.card))
        lands = sum(
            effect.copies * ((effect.to == "battlefield") - (effect.source == "battlefield"))
            for effect in (*action.effects, *action.sacrifices)
            if isinstance(effect, Move) and (effect.kind != SELF or self.is_land(action.card))
        )
        made = () if action.ability else self.usual_mana(action.card)
        gain = max(lands, len(made))
        net_cost = len(action.symbols) - refund
        # A rock that costs a net 1 leaves room for another play, so it goes before a larger spell.
        return min(net_cost, 2) if refund else 2, -gain, -net_cost

    def _offers(self, land: int) -> list[Offer]:
        """Return the mana that a land could give as it enters, with what must then be in play."""
        sources = [one for one in self.land(land).sources if self.pays_for_commander(one)]
        if not self.land(land).sources:
            return [((self.land_colours[land],), None)] if self.land_colours[land] else []
        found = []
        for source in sources:
            mana, condition = source.makes.mana, source.condition
            if condition and condition.kind in ("land", "lands"):
                condition = condition._replace(least=condition.least - 1)
            if source.mana_cost:
                mana, condition = (union(mana),), Condition("land", len(source.mana_cost))
            found.append(((ANY_MANA,) if source.mirrors else mana, condition))
        return found

    def _type_line(self, card: int) -> str | None:
        return played_faces(self.cards[card])[0][0] if self.is_land(card) else None

    def _pieces(self, combo: Combo) -> Pieces:
        numbered = list(enumerate(self.cards))
        pieces = [
            [number for number, card in numbered if card.card_id == card_id]
            for card_id in combo.cards
        ]
        others = [(number, card) for number, card in numbered if card.card_id not in combo.cards]
        for template in combo.templates:
            if fits := card_filter(template.query or ""):
                pieces.append([number for number, card in others if fits(card)])
        return pieces


def _symbols(card: Card, play: Play) -> tuple[int, ...]:
    printed = card.mana_cost.partition(" // ")[0]
    extra = play.extra_mana
    if not extra and not card.can_lead:
        extra = _PLAIN_X * printed.count("{X}")
    return parse_cost(printed)[1] + (ANY_MANA,) * extra
