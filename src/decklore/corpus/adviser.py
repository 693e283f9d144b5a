"""Gathering from the database what advice needs to know about a deck, and asking for the advice."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from decklore.advice.advise import Advice, advise
from decklore.advice.brew import Brew, brew
from decklore.advice.context import DEFAULT_LIMIT, Basis, Evidence, Norm, Themes
from decklore.advice.explain import links
from decklore.advice.limits import Limits
from decklore.advice.mana import ManaBase, mana_base
from decklore.advice.recommend import Recommendation, recommend
from decklore.cards.card import OTHER_ROLES, ROLES, Card
from decklore.colours import MASKS
from decklore.corpus.arguments import as_name, check_commanders, check_limit
from decklore.corpus.formats import has_edhrec
from decklore.corpus.partners import PartnerIndex
from decklore.corpus.questions.commanders import deck_norms
from decklore.corpus.questions.deck_themes import ThemeWeights, deck_themes
from decklore.corpus.questions.precons import precon_cards, precon_share
from decklore.corpus.questions.tags import tagged_cards
from decklore.corpus.questions.themes import commander_themes, optional_theme
from decklore.corpus.recommender import load_recommender
from decklore.decks.combos import ComboIndex
from decklore.decks.commanders import commander_label
from decklore.decks.rules import Deck
from decklore.decks.theme_share import ThemeShare
from decklore.goldfish.compare import plan_gain
from decklore.measures.precon_weight import precon_weight
from decklore.measures.recommend import Scores
from decklore.resources import query
from decklore.store.published.database import Database

_COMMANDERS_KEPT = 256


class _CommanderFacts(NamedTuple):
    basis: Basis
    norms: dict[str, Norm]
    themes: dict[str, float]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause Python's search for cycles. Advice makes many small objects, which set it off."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _by_theme(shares: list[ThemeShare]) -> dict[str, float]:
    return {each.theme: each.share for each in shares}


class Adviser:
    """Answers questions about a deck from one build. It loads each format's recommender once."""

    def __init__(self, database: Database, combos: ComboIndex | None, themes: ThemeWeights) -> None:
        self._database, self.combos, self._themes = database, combos, themes
        # These hold only what the build says, and nothing of a player's limits.
        self._recommender = cache(partial(load_recommender, database.connection))
        self._partners = cache(partial(PartnerIndex, database))
        self._precons = cache(partial(precon_cards, database))
        self._close_partners = cache(self._find_close_partners)
        self._other_halves = cache(self._find_other_halves)
        self._theme_cards = cache(self._find_theme_cards)
        self._commander = lru_cache(_COMMANDERS_KEPT)(self._find_commander)

    def recommend(self, deck: Deck, limits: Limits, limit: int) -> list[Recommendation]:
        return recommend(deck, limits, self._scoring_evidence(deck, limits.format), limit)

    @_collector_paused()
    def advise(
        self,
        deck: Deck,
        limits: Limits,
        limit: int = DEFAULT_LIMIT,
        swaps: int | None = None,
        theme: str | None = None,
        tag: str | None = None,
    ) -> Advice:
        if tag is not None:
            limits = replace(limits, only=tagged_cards(self._database, as_name(tag)))
        most = None if swaps is None else check_limit(swaps, "the number of swaps")
        theme = optional_theme(self._database, theme)
        evidence = self._evidence(deck, limits.format)
        evidence = replace(evidence, links=self._partners(limits.format).links(deck))
        return advise(deck, limits, evidence, check_limit(limit), most, theme)

    @_collector_paused()
    def brew(self, start: Deck, limits: Limits, theme: str | None = None) -> Brew:
        theme = optional_theme(self._database, theme)
        return brew(start, limits, self._evidence(start, limits.format), theme)

    @_collector_paused()
    def mana(self, deck: Deck, limits: Limits) -> ManaBase:
        return mana_base(deck, limits, self._evidence(deck, limits.format))

    def play_plan(self, deck: Deck, answer: Advice | ManaBase) -> None:
        """Add to an answer what its swaps buy in goldfish games."""
        after = {self._database.catalog.require(name): n for name, n in answer.cards.items()}
        answer.goldfish = plan_gain(deck, replace(deck, cards=after), answer.format)

    def _scoring_evidence(self, deck: Deck, format: str) -> Evidence:
        """Gather only what it takes to score cards and to tell which of them are allowed."""
        model = self._recommender(format)

        def score(variant: Deck) -> Scores:
            leaders = [card.card_id for card in variant.commanders]
            others = [card.card_id for card in variant.library]
            return model.score(leaders, others, MASKS[deck.identity] if leaders else None)

        combos = self.combos.in_format(format) if self.combos else None
        return Evidence(catalog=self._database.catalog, score=score, combos=combos)

    def _evidence(self, deck: Deck, format: str) -> Evidence:
        """Gather all that it takes to change a deck."""
        check_commanders(deck.commanders)
        basis, norms, themes = self._commander(
            format, deck.identity, commander_label(deck.commanders)
        )
        return replace(
            self._scoring_evidence(deck, format),
            weight=float(precon_weight(precon_share(deck, self._precons))),
            basis=basis,
            norms={role: norms[role] for role in ROLES if role in norms},
            other_norms={role: norms[role] for role in OTHER_ROLES if role in norms},
            substitutes=partial(self._substitutes, format),
            other_halves=partial(self._other_halves, format),
            themes=Themes(
                self._theme_cards,
                themes,
                lambda variant: _by_theme(deck_themes(self._themes, variant)),
            ),
            basics=self._basics,
            has_prices=self._has_prices,
            has_edhrec=self._has_edhrec,
        )

    def _find_commander(self, format: str, identity: str, label: str) -> _CommanderFacts:
        database = self._database
        kind = {"format": format, "identity": identity, "commander": label}
        return _CommanderFacts(
            Basis(*database.rows(query("deck_basis"), kind)[0]),
            deck_norms(database, format, identity, label),
            # Themes are found in casual decks, and a commander is built otherwise to compete.
            _by_theme(commander_themes(database, label)[label] if format == "commander" else []),
        )

    def _substitutes(self, format: str, names: list[str]) -> set[tuple[str, str]]:
        return set(
            self._database.rows(query("deck_substitutes"), {"format": format, "names": names})
        )

    @cached_property
    def _basics(self) -> list[Card]:
        rows = self._database.rows("select card_id from cards where is_basic order by name")
        return [self._database.catalog.cards[card_id] for (card_id,) in rows]

    @cached_property
    def _has_prices(self) -> bool:
        priced = "select true from cards where coalesce(price_usd, price_eur) is not null limit 1"
        return bool(self._database.rows(priced))

    @cached_property
    def _has_edhrec(self) -> bool:
        return has_edhrec(self._database)

    def _find_theme_cards(self, theme: str) -> dict[Card, float]:
        find = self._database.catalog.require
        return {find(name): weight for name, weight in self._themes[theme].items()}

    def _find_close_partners(self, format: str) -> dict[str, list[str]]:
        asked = {
            "format": format,
            "least_share": links.SETTINGS.package_share,
            "fewest_decks": links.SETTINGS.package_decks,
        }
        return self._database.grouped(str, query("close_partners"), asked)

    def _find_other_halves(self, format: str, card: Card) -> list[Card]:
        """Return the cards that make a combo of two with a card that is half of a package.

        A card is half of a package if most of its decks also play one particular such card.
        """
        if not (self.combos and (close := self._close_partners(format).get(card.name))):
            return []
        cards = self._database.catalog.cards
        others = [cards[other] for other in self.combos.other_halves(card.card_id)]
        return others if any(other.name in close for other in others) else []
