"""All that speaks for or against each card in one deck, as named features for the ranker.

No feature of a card depends on whether the deck holds it, so held cards and others share a scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.arrays import FloatArray, Ints, Ridge, best, logit
from decklore.measures.recommend.model_data import ALLOWS, ModelData, Query
from decklore.measures.recommend.neighbours import Comparison, Neighbours
from decklore.measures.recommend.prior import SETTINGS as PRIOR
from decklore.measures.recommend.prior import CommanderPrior

Feature = tuple[str, FloatArray | float]


@dataclass(frozen=True)
class FeatureSettings:
    near_decks: int = 150
    near_profiles: int = 80
    fitted_cards: int = 400
    """The likeliest cards, over which the blends are fitted."""
    deck_penalty: float = 60
    profile_penalty: float = 15
    theme_penalty: float = 3
    commander_in_cards: float = 4
    """What sharing the commander adds to a neighbour's closeness."""
    recent_days: float = 60
    newest_decks: int = 800
    deck_blend: float = 0.45
    """What that feature counts for in the first guess, as do the next three."""
    profile_blend: float = 0.35
    pair_weights: float = 0.4
    theme_fit: float = 0.25
    least_of_prior: float = 0.4
    """The blends take no card below this part of its prior."""


SETTINGS = FeatureSettings()


class DeckFeatures:
    def __init__(self, known: ModelData, query: Query) -> None:
        self._known, self._query = known, query
        self.prior = prior = CommanderPrior(known, query)
        held, facts = query.cards, known.facts
        self._is_held = np.zeros(len(facts), np.float32)
        self._is_held[held] = 1
        self._shown = min(len(held) / PRIOR.deck_size, 1)
        """The part of a whole deck that is given."""
        self._card_weights = (1 - np.sqrt(prior.share)).astype(np.float32)

        self.near_decks, self.near_profiles = self._find_neighbours()
        self._called = facts.pairs.sum(np.r_[query.commanders, held])
        likely = prior.rates + prior.playable / np.float32(4) * (
            self._shown * (self.near_decks.favourites() + self.near_profiles.favourites())
            + self._called.clip(0)
        )
        self._fitted = np.r_[held, best(likely * (1 - self._is_held), SETTINGS.fitted_cards)]
        self._expected = self._shown * prior.rates
        surplus = (self._is_held - self._expected)[self._fitted] @ facts.card_vectors[self._fitted]
        taste = facts.card_vectors @ (surplus / (len(held) + 20))
        self.rough = likely * np.exp(4 * taste)
        """For every card a quick score, good enough to choose those worth a closer look."""

    def table(self, cards: Ints) -> dict[str, FloatArray]:
        """The features of these distinct cards. The first is the log odds of a first guess."""
        compared = np.r_[self._fitted, np.setdiff1d(cards, self._fitted, assume_unique=True)]
        places = np.empty(len(self._is_held), np.int64)
        places[compared] = np.arange(len(compared))
        features = dict(
            (
                *self._from_neighbours(compared, places[cards]),
                *self._from_prior(cards),
                *self._from_newest(cards),
                *self._from_commander(cards),
                *self._from_deck(cards),
                *self._of_card(cards),
            )
        )
        return {name: np.full(len(cards), values, np.float32) for name, values in features.items()}

    def _find_neighbours(self) -> tuple[Neighbours, Neighbours]:
        decks, profiles, query = self._known.decks, self._known.profiles, self._query
        held, weights = query.cards, self._card_weights[query.cards]
        same_colours = 1 - np.bitwise_count(decks.identity ^ query.colours) / np.float32(6)
        head_start = same_colours + SETTINGS.commander_in_cards * decks.led_by_any(query.commanders)
        # A precon's copies are pushed away, or its filler would win every close vote.
        reach = query.usable_decks * decks.decks**0.2 / decks.length.clip(8)
        near_decks = Neighbours(decks, held, weights, head_start, reach, SETTINGS.near_decks)
        reach = self.prior.profile_trust**0.25 / profiles.length.clip(3)
        head_start = self.prior.likeness.clip(0)
        return near_decks, Neighbours(
            profiles, held, weights, head_start, reach, SETTINGS.near_profiles
        )

    def _from_neighbours(self, compared: Ints, places: Ints) -> Iterator[Feature]:
        facts, fitted, cards = self._known.facts, self._fitted, compared[places]
        prior, shown = self.prior.rates[compared], max(self._shown, 0.01)
        surprises = (self._is_held[fitted] - self._expected[fitted]) / np.float32(shown)
        decks = self.near_decks.compare(facts, compared, prior)
        profiles = self.near_profiles.compare(facts, compared, prior)
        deck_blend = decks.blend(surprises, places, SETTINGS.deck_penalty / shown)
        profile_blend = profiles.blend(surprises, places, SETTINGS.profile_penalty / shown)

        # One Newton step of a logistic regression from the prior, over themes and kinds of card.
        spread = np.sqrt((prior * (1 - prior)).clip(0.03))
        basis = np.c_[facts.card_vectors[compared], facts.groups[compared] * np.float32(0.4)].T
        taste = Ridge(
            basis * spread, surprises / spread[: len(fitted)], SETTINGS.theme_penalty / shown
        )
        theme_fit = taste.predict(places) / spread[places]

        prior = prior[places]
        called = self._called[cards]
        blended = prior + SETTINGS.deck_blend * deck_blend + SETTINGS.profile_blend * profile_blend
        blended += SETTINGS.pair_weights * (called - shown * prior) * (facts.pairs.sizes[cards] > 0)
        blended = blended.clip(SETTINGS.least_of_prior * prior, 0.95)
        yield "first_guess", logit(blended) + SETTINGS.theme_fit * theme_fit
        yield "pair_weights", called / shown
        yield "strongest_pair", facts.pairs.block(self._query.cards, cards).max(axis=0, initial=0)
        yield "deck_blend", deck_blend
        yield "profile_blend", profile_blend
        yield "theme_fit", theme_fit
        yield from self._votes("deck", decks, places, cards)
        yield from self._votes("profile", profiles, places, cards)

    def _votes(self, name: str, lists: Comparison, places: Ints, cards: Ints) -> Iterator[Feature]:
        near, prior = lists.near, self.prior.rates[cards]
        rates, eligible = lists.rates[:, places], lists.eligible[:, places]
        margins = near.margins(rates, (self._card_weights * self._is_held)[cards])
        margins /= margins.max(axis=0, initial=1e-6)
        broad = margins * eligible
        sharp = np.square(np.square(broad))
        kinds = {"broad": broad, "close": sharp}
        if name == "deck":
            days = near.lists.as_of[near.rows]
            ages = (days.max(initial=0) - days) / SETTINGS.recent_days
            kinds["recent"] = np.square(broad) * np.exp(-ages).astype(np.float32)[:, None]
            yield (
                "nearest_deck",
                near.closeness.max(initial=0) / np.sqrt(len(self._query.cards) + 5),
            )
        for kind, votes in kinds.items():
            share = ((votes * rates).sum(axis=0) + 0.1 * prior) / (votes.sum(axis=0) + 0.1)
            yield f"{kind}_{name}_vote", logit(share) - logit(prior)

    def _from_prior(self, cards: Ints) -> Iterator[Feature]:
        prior = self.prior
        rates, share = logit(prior.rates[cards]), logit(prior.share[cards])
        yield "prior", rates
        yield "share", share
        yield "share_at_any_colours", logit(prior.overall_share[cards]) - share
        yield (
            "eligible_profiles",
            np.log1p(prior.eligible[cards]) / np.log1p(prior.eligible.max() + 1),
        )
        yield "like_commanders_lift", np.log(prior.like_lift[cards])
        yield "host_decks_lift", np.log(prior.host_lift[cards])
        yield "own_lift", rates - logit(prior.borrowed[cards])
        yield "own_decks", prior.own_decks[cards]
        own = (prior.own_played[cards] + prior.rates[cards]) / (prior.own_decks[cards] + 1)
        yield "own_decks_lift", logit(own) - rates
        yield "edhrec_decks", prior.edhrec_decks[cards]

    def _from_newest(self, cards: Ints) -> Iterator[Feature]:
        """How far the newest decks, of any commander, have moved from each card's usual share."""
        facts, decks = self._known.facts, self._known.decks
        rows = best((decks.as_of + 1.0) * self._query.usable_decks, SETTINGS.newest_decks)
        played = decks.rates.sum(rows, decks.decks[rows])
        allowed = np.bincount(decks.identity[rows], decks.decks[rows], 32) @ ALLOWS
        expected = allowed[facts.identity[cards]] * self.prior.share[cards]
        yield "newest_decks_lift", np.log((played[cards] + 1) / (expected + 1))

    def _from_commander(self, cards: Ints) -> Iterator[Feature]:
        prior, released = self.prior, self._known.facts.released
        yield "commander_theme", prior.theme_likeness[cards]
        yield "commander_phrases", prior.phrase_likeness[cards]
        yield "named_by_commander", prior.named_by_commander[cards]
        yield "shares_commander_type", prior.shares_type[cards]
        yield (
            "days_after_commander",
            released[cards] - released[self._query.commanders].max(initial=0),
        )

    def _from_deck(self, cards: Ints) -> Iterator[Feature]:
        facts, held, own = self._known.facts, self._query.cards, self._is_held[cards]
        size = len(held) + 5
        phrases = facts.phrases.sum(held)
        has_phrases = facts.phrases.sizes[cards] > 0
        yield (
            "deck_phrases",
            (facts.phrases.dot(cards, phrases) - own * has_phrases).round(2) / size,
        )
        has, names = facts.has_words, facts.names_words
        for name, theirs in (("shares_deck_types", has), ("named_by_deck", names)):
            counts = np.bincount(theirs.entries(held)[1], minlength=theirs.width)
            words = np.flatnonzero(counts)
            others = counts[words].astype("f") - own[:, None] * (theirs.block(cards, words) > 0)
            yield name, (has.block(cards, words) * others).max(axis=1, initial=0) / size
        themes = facts.card_vectors[cards]
        likeness = facts.card_vectors[held] @ themes.T * (held[:, None] != cards)
        yield "nearest_theme", likeness.max(axis=0, initial=0)
        yield "deck_theme", likeness.sum(axis=0) / size
        same_day = facts.released[held, None] == facts.released[cards]
        yield "same_release", same_day.sum(axis=0) - own
        fame = logit(self.prior.share)
        yield "deck_popularity", fame[held].sum() / size
        yield "deck_size", len(held)

    def _of_card(self, cards: Ints) -> Iterator[Feature]:
        facts, colours = self._known.facts, self._query.colours
        yield "useful_mana_colours", np.bitwise_count(facts.produces[cards] & colours)
        yield "deck_colours", colours.bit_count()
        yield "is_tournament", self._known.format != "commander"
