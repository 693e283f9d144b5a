"""Gathering from the database what advice needs to know about a deck, and asking for the advice."""

from dataclasses import replace
from functools import cached_property

from decklore.advice.advise import Advice, advise
from decklore.advice.brew import Brew, brew
from decklore.advice.context import DEFAULT_LIMIT, Basis, Evidence, Themes
from decklore.advice.explain import links
from decklore.advice.explain.links import Link
from decklore.advice.limits import Limits
from decklore.advice.mana import ManaBase, mana_base
from decklore.advice.recommend import Recommendation, recommend
from decklore.cards.card import OTHER_ROLES, ROLES, Card
from decklore.colours import MASKS
from decklore.corpus.arguments import as_name, check_commanders, check_limit
from decklore.corpus.formats import has_edhrec
from decklore.corpus.questions.commanders import deck_norms
from decklore.corpus.questions.deck_themes import deck_themes
from decklore.corpus.questions.precons import precon_share
from decklore.corpus.questions.tags import tagged_cards
from decklore.corpus.questions.themes import commander_themes, optional_theme
from decklore.corpus.recommender import load_recommender
from decklore.decks.combos import ComboIndex
from decklore.decks.commanders import commander_label
from decklore.decks.rules import Deck
from decklore.decks.verdict import ThemeShare
from decklore.goldfish.compare import plan_gain
from decklore.measures.precon_weight import precon_weight
from decklore.measures.recommend import Recommender, Scores
from decklore.resources import query
from decklore.store.published.database import Database


def _by_theme(shares: list[ThemeShare]) -> dict[str, float]:
    return {each.theme: each.share for each in shares}


class Adviser:
    """Answers questions about a deck from one build. It loads each format's recommender once."""

    def __init__(self, database: Database, combos: ComboIndex | None) -> None:
        self._database, self.combos = database, combos
        self._recommenders: dict[str, Recommender] = {}
        self._halves: dict[str, dict[Card, list[Card]]] = {}

    def recommend(self, deck: Deck, limits: Limits, limit: int) -> list[Recommendation]:
        return recommend(deck, limits, self._scoring_evidence(deck, limits.format), limit)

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
        return advise(
            deck, limits, self._evidence(deck, limits.format), check_limit(limit), most, theme
        )

    def brew(self, start: Deck, limits: Limits, theme: str | None = None) -> Brew:
        theme = optional_theme(self._database, theme)
        return brew(start, limits, self._evidence(start, limits.format), theme)

    def mana(self, deck: Deck, limits: Limits) -> ManaBase:
        return mana_base(deck, limits, self._evidence(deck, limits.format))

    def play_plan(self, deck: Deck, answer: Advice | ManaBase) -> None:
        """Add to an answer what its swaps buy in goldfish games."""
        after = {self._database.catalog.require(name): n for name, n in answer.cards.items()}
        answer.goldfish = plan_gain(deck, replace(deck, cards=after), answer.format)

    def _scoring_evidence(self, deck: Deck, format: str) -> Evidence:
        """Gather only what it takes to score cards and to tell which of them are allowed."""
        if format not in self._recommenders:
            self._recommenders[format] = load_recommender(self._database.connection, format)
        model = self._recommenders[format]

        def score(variant: Deck) -> Scores:
            leaders = [card.card_id for card in variant.commanders]
            others = [card.card_id for card in variant.library]
            return model.score(leaders, others, MASKS[deck.identity] if leaders else None)

        combos = self.combos.in_format(format) if self.combos else None
        return Evidence(catalog=self._database.catalog, score=score, combos=combos)

    def _evidence(self, deck: Deck, format: str) -> Evidence:
        """Gather all that it takes to change a deck."""
        check_commanders(deck.commanders)
        database, label = self._database, commander_label(deck.commanders)
        by_name = {card.name: card for card in deck.cards}
        held = {"format": format, "names": list(by_name)}
        kind = {"format": format, "identity": deck.identity, "commander": label}
        partners = database.rows(
            query("deck_partners"), held | {"worst_rank": links.SETTINGS.worst_rank}
        )
        norms = deck_norms(database, format, deck.identity, label)
        [(basics, has_prices)] = database.rows(
            "select list(card_id order by name) filter (is_basic), "
            "count(coalesce(price_usd, price_eur)) > 0 from cards"
        )
        return replace(
            self._scoring_evidence(deck, format),
            weight=float(precon_weight(precon_share(database, deck, basics or []))),
            basis=Basis(*database.rows(query("deck_basis"), kind)[0]),
            norms={role: norms[role] for role in ROLES if role in norms},
            other_norms={role: norms[role] for role in OTHER_ROLES if role in norms},
            links=[Link(by_name[card], *rest) for card, *rest in partners],
            substitutes=set(database.rows(query("deck_substitutes"), held)),
            other_halves=self._other_halves(format),
            themes=Themes(
                self._theme_weights,
                # Themes are found in casual decks, and a commander is built otherwise to compete.
                _by_theme(
                    commander_themes(database, label)[label] if format == "commander" else []
                ),
                lambda variant: _by_theme(deck_themes(database, variant)),
            ),
            basics=[database.catalog.cards[card_id] for card_id in basics or ()],
            has_prices=has_prices,
            has_edhrec=has_edhrec(database),
        )

    @cached_property
    def _theme_weights(self) -> dict[str, dict[Card, float]]:
        cards = self._database.catalog.cards
        rows = self._database.rows(
            "select theme, map(list(card_id), list(weight)) from theme_cards "
            "join cards on name = card group by theme"
        )
        return {
            theme: {cards[i]: weight for i, weight in weights.items()} for theme, weights in rows
        }

    def _other_halves(self, format: str) -> dict[Card, list[Card]]:
        if format not in self._halves:
            asked = {
                "format": format,
                "least_share": links.SETTINGS.package_share,
                "fewest_decks": links.SETTINGS.package_decks,
            }
            find = self._database.catalog.require
            halves = self._database.grouped(find, query("other_halves"), asked)
            self._halves[format] = {find(name): others for name, others in halves.items()}
        return self._halves[format]
