"""Compute the named features from which the ranker scores each card for one deck.

No feature of a card depends on whether the deck holds it, so held cards and others share a scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.arrays import (
    FloatArray,
    Ints,
    Ridge,
    best,
    column_counts,
    dense_block,
    logit,
    row_sizes,
    row_sum,
)
from decklore.measures.recommend.model_data import ALLOWS, COSTS, TYPES, DeckQuery, ModelData
from decklore.measures.recommend.neighbours import NeighbourRates, Neighbours
from decklore.measures.recommend.prior import SETTINGS as PRIOR
from decklore.measures.recommend.prior import CommanderPrior

Feature = tuple[str, FloatArray | float]


@dataclass(frozen=True)
class FeatureSettings:
    """How a deck's neighbours are found, and how its features and first guess are made."""

    near_decks: int = 150
    """The number of stored decks that are taken as neighbours."""
    near_profiles: int = 80
    """The number of commanders' profiles that are taken as neighbours."""
    same_commander_bonus: float = 4
    """Sharing a commander brings a stored deck as close as sharing this many rare cards."""
    colours_per_card: float = 6
    """Differing in this many colours would cost a stored deck as much as one rare card."""
    deck_weight_power: float = 0.2
    """A deck's closeness is scaled by its weight to this power, which demotes precons' copies."""
    profile_weight_power: float = 0.25
    """A profile's closeness is scaled by its weight to this power."""
    least_deck_length: float = 8
    """Closeness is divided by a deck's Euclidean length, which is taken as at least this."""
    least_profile_length: float = 3
    """Closeness is divided by a profile's Euclidean length, which is taken as at least this."""

    rough_evidence_weight: float = 0.25
    """The weight of the neighbours and pair weights, beside the prior, in the rough score."""
    rough_vector_boost: float = 4
    """The log of the rough score rises by this times the card's match with the deck's vector."""
    vector_smoothing_cards: int = 20
    """The deck's vector is shrunk towards 0 as if it had this many more cards."""

    fitted_cards: int = 400
    """The regressions are fitted on the deck's cards and this many of the likeliest others."""
    deck_penalty: float = 60
    """The ridge penalty of the regression on the neighbouring decks."""
    profile_penalty: float = 15
    """The ridge penalty of the regression on the neighbouring profiles."""
    taper: float = 0.35
    """In those regressions, a neighbour is scaled by its margin over the cutoff to this power."""
    vector_penalty: float = 3
    """The ridge penalty of the regression on card vectors."""
    group_weight: float = 0.4
    """The weight of a card's types, roles and cost, beside its vector, in that regression."""
    least_variance: float = 0.03
    """The floor on a card's variance in that regression, which limits a rare card's pull."""
    least_completeness: float = 0.01
    """A deck is taken to be at least this complete, since the regressions divide by that."""

    deck_blend: float = 0.45
    """The weight of the regression on neighbouring decks in the first guess."""
    profile_blend: float = 0.35
    """The weight of the regression on neighbouring profiles in the first guess."""
    pair_weights: float = 0.4
    """The weight of EASE's score in the first guess."""
    vector_fit: float = 0.25
    """The weight of the regression on card vectors in the first guess's log odds."""
    least_of_prior: float = 0.4
    """The blended chance is no lower than this part of the card's prior."""
    most_blended: float = 0.95
    """The blended chance is no higher than this."""

    prior_votes: float = 0.1
    """The neighbours' vote on a card is shrunk as if the prior had this many votes."""
    recent_days: float = 60
    """In the recent vote, a deck's weight falls by a factor of e in this many days."""
    newest_decks: int = 800
    """A card's trend is measured on this many of the format's newest decks."""
    release_smoothing: float = 0.5
    """This many cards are added above and below the line in the lift of a card's set."""
    type_smoothing: float = 2
    """This many cards are added above and below the line in the lift of a card's type."""
    size_smoothing_cards: int = 5
    """This is added to the deck's size wherever a feature is divided by it."""


SETTINGS = FeatureSettings()


class DeckFeatures:
    """Finds one deck's neighbours, scores all cards roughly, and computes features on demand."""

    def __init__(
        self, data: ModelData, query: DeckQuery, prior: CommanderPrior | None = None
    ) -> None:
        self._data, self._query = data, query
        self.prior = prior = prior or CommanderPrior(data, query)
        held, facts = query.cards, data.facts
        self._is_held = np.zeros(len(facts), np.float32)
        self._is_held[held] = 1
        self._completeness = min(len(held) / PRIOR.deck_size, 1)
        """The share of a whole deck that the query holds, from 0 to 1."""
        self._smoothed_size = len(held) + SETTINGS.size_smoothing_cards
        # Sharing a rare card says more about two decks than sharing a staple.
        self._card_weights = (1 - np.sqrt(prior.share)).astype(np.float32)

        self.near_decks, self.near_profiles = self._find_neighbours()
        self._pair_scores = row_sum(facts.pairs, np.r_[query.commanders, held])
        likely = prior.rates + prior.playable * np.float32(SETTINGS.rough_evidence_weight) * (
            self._completeness * (self.near_decks.play_rates() + self.near_profiles.play_rates())
            + self._pair_scores.clip(0)
        )
        self._fitted = np.r_[held, best(likely * (1 - self._is_held), SETTINGS.fitted_cards)]
        self._expected = self._completeness * prior.rates
        surplus = (self._is_held - self._expected)[self._fitted] @ facts.card_vectors[self._fitted]
        vector_score = facts.card_vectors @ (
            surplus / (len(held) + SETTINGS.vector_smoothing_cards)
        )
        self.rough = likely * np.exp(SETTINGS.rough_vector_boost * vector_score)
        """A quick score for every card, which decides the cards that the ranker sees."""

    def table(self, cards: Ints) -> dict[str, FloatArray]:
        """Return the features of these distinct cards. The first is a first guess's log odds."""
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
                *self._from_makeup(cards),
                *self._from_card(cards),
            )
        )
        return {name: np.full(len(cards), values, np.float32) for name, values in features.items()}

    def _find_neighbours(self) -> tuple[Neighbours, Neighbours]:
        """Find the stored decks and the profiles that are most like this deck."""
        decks, profiles, query = self._data.decks, self._data.profiles, self._query
        held, weights = query.cards, self._card_weights[query.cards]
        differences = np.bitwise_count(decks.identity ^ query.colours)
        same_colours = 1 - differences / np.float32(SETTINGS.colours_per_card)
        bonus = same_colours + SETTINGS.same_commander_bonus * decks.led_by_any(query.commanders)
        # Copies of a precon have low weights, or its filler would win every close vote.
        scale = query.usable_decks * decks.decks**SETTINGS.deck_weight_power
        scale /= decks.length.clip(SETTINGS.least_deck_length)
        near_decks = Neighbours(decks, held, weights, bonus, scale, SETTINGS.near_decks)
        scale = self.prior.profile_weights**SETTINGS.profile_weight_power
        scale /= profiles.length.clip(SETTINGS.least_profile_length)
        bonus = self.prior.profile_similarity.clip(0)
        return near_decks, Neighbours(profiles, held, weights, bonus, scale, SETTINGS.near_profiles)

    def _from_neighbours(self, compared: Ints, places: Ints) -> Iterator[Feature]:
        """Yield the first guess and its parts, for the cards at `places` in `compared`."""
        facts, fitted, cards = self._data.facts, self._fitted, compared[places]
        prior = self.prior.rates[compared]
        completeness = max(self._completeness, SETTINGS.least_completeness)
        residuals = (self._is_held[fitted] - self._expected[fitted]) / np.float32(completeness)
        decks = NeighbourRates(self.near_decks, facts, compared, prior)
        profiles = NeighbourRates(self.near_profiles, facts, compared, prior)
        deck_blend = decks.blend(
            residuals, places, SETTINGS.deck_penalty / completeness, SETTINGS.taper
        )
        profile_blend = profiles.blend(
            residuals, places, SETTINGS.profile_penalty / completeness, SETTINGS.taper
        )

        # One Newton step of a logistic regression from the prior, over vectors and kinds of card.
        spread = np.sqrt((prior * (1 - prior)).clip(SETTINGS.least_variance))
        groups = facts.groups[compared] * np.float32(SETTINGS.group_weight)
        targets, penalty = residuals / spread[: len(fitted)], SETTINGS.vector_penalty / completeness
        vector_fit, style_fit = (
            Ridge(basis.T * spread, targets, penalty).predict(places) / spread[places]
            for basis in (
                np.c_[facts.card_vectors[compared], groups],
                facts.stored_styles[compared],
            )
        )

        prior = prior[places]
        # The prior stands in for the lists that are too old to have played the card.
        pair_scores = self._pair_scores[cards] + completeness * prior * (
            1 - facts.pair_exposure[cards]
        )
        blended = prior + SETTINGS.deck_blend * deck_blend + SETTINGS.profile_blend * profile_blend
        has_pairs = row_sizes(facts.pairs)[cards] > 0
        blended += SETTINGS.pair_weights * (pair_scores - completeness * prior) * has_pairs
        blended = blended.clip(SETTINGS.least_of_prior * prior, SETTINGS.most_blended)
        yield "first_guess", logit(blended) + SETTINGS.vector_fit * vector_fit
        yield "pair_weights", pair_scores / completeness
        pairs = dense_block(facts.pairs, self._query.cards, cards)
        yield "strongest_pair", pairs.max(axis=0, initial=0)
        yield "deck_blend", deck_blend
        yield "profile_blend", profile_blend
        yield "vector_fit", vector_fit
        yield "style_fit", style_fit
        yield from self._votes("deck", decks, places, cards)
        yield from self._votes("profile", profiles, places, cards)

    def _votes(
        self, name: str, lists: NeighbourRates, places: Ints, cards: Ints
    ) -> Iterator[Feature]:
        """Yield how much more the neighbours play each card than the prior expects."""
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
            yield "nearest_deck", near.closeness.max(initial=0) / np.sqrt(self._smoothed_size)
        for kind, votes in kinds.items():
            played = (votes * rates).sum(axis=0) + SETTINGS.prior_votes * prior
            share = played / (votes.sum(axis=0) + SETTINGS.prior_votes)
            yield f"{kind}_{name}_vote", logit(share) - logit(prior)

    def _from_prior(self, cards: Ints) -> Iterator[Feature]:
        """Yield the commander's prior for each card, and the parts that it was made from."""
        prior = self.prior
        rates, share = logit(prior.rates[cards]), logit(prior.share[cards])
        yield "prior", rates
        yield "share", share
        yield "share_at_any_colours", logit(prior.overall_share[cards]) - share
        yield (
            "eligible_profiles",
            np.log1p(prior.eligible[cards]) / np.log1p(prior.eligible.max() + 1),
        )
        yield "like_commanders_lift", np.log(prior.similar_lift[cards])
        yield "host_decks_lift", np.log(prior.host_lift[cards])
        yield "own_lift", rates - logit(prior.borrowed[cards])
        yield "own_decks", prior.own_decks[cards]
        own = (prior.own_played[cards] + prior.rates[cards]) / (prior.own_decks[cards] + 1)
        yield "own_decks_lift", logit(own) - rates
        yield "edhrec_decks", prior.edhrec_decks[cards]

    def _from_newest(self, cards: Ints) -> Iterator[Feature]:
        """Yield how far the newest decks, of any commander, are from each card's usual share."""
        facts, decks = self._data.facts, self._data.decks
        rows = best((decks.as_of + 1.0) * self._query.usable_decks, SETTINGS.newest_decks)
        played = row_sum(decks.rates, rows, decks.decks[rows])
        allowed = np.bincount(decks.identity[rows], decks.decks[rows], len(ALLOWS)) @ ALLOWS
        expected = allowed[facts.identity[cards]] * self.prior.share[cards]
        weights = decks.decks[rows] / (decks.decks[rows].sum() + 1e-9)
        expected *= facts.eligible_weight(decks.as_of[rows], weights)[cards]
        yield "newest_decks_lift", np.log((played[cards] + 1) / (expected + 1))

    def _from_commander(self, cards: Ints) -> Iterator[Feature]:
        """Yield how each card resembles the commander in vector, text, types and age."""
        prior, released = self.prior, self._data.facts.released
        yield "commander_vector", prior.vector_similarity[cards]
        yield "commander_phrases", prior.phrase_similarity[cards]
        yield "named_by_commander", prior.named_by_commander[cards]
        yield "shares_commander_type", prior.shares_type[cards]
        yield (
            "days_after_commander",
            released[cards] - released[self._query.commanders].max(initial=0),
        )

    def _from_deck(self, cards: Ints) -> Iterator[Feature]:
        """Yield how each card resembles the deck's other cards."""
        facts, held, own = self._data.facts, self._query.cards, self._is_held[cards]
        size = self._smoothed_size
        # Each feature leaves out what a held card would add for being like itself.
        is_other = held[:, None] != cards
        surprise = 1 - self._expected[held]
        shared = (facts.phrases[held] @ facts.phrases[cards].T).toarray() * is_other
        yield "deck_phrases", shared.sum(axis=0) / size
        yield "nearest_phrases", shared.max(axis=0, initial=0)
        yield "close_phrases", surprise @ np.square(shared)
        has, names = facts.has_words, facts.names_words
        for name, theirs in (("shares_deck_types", has), ("named_by_deck", names)):
            counts = column_counts(theirs, held)
            words = np.flatnonzero(counts)
            others = counts[words] - own[:, None] * (dense_block(theirs, cards, words) > 0)
            yield name, (dense_block(has, cards, words) * others).max(axis=1, initial=0) / size
        vectors = facts.card_vectors[cards]
        similarity = facts.card_vectors[held] @ vectors.T * is_other
        yield "nearest_vector", similarity.max(axis=0, initial=0)
        yield "deck_vector", similarity.sum(axis=0) / size
        yield "close_vectors", surprise @ np.square(np.square(similarity.clip(0)))

    def _from_makeup(self, cards: Ints) -> Iterator[Feature]:
        """Yield how the deck's sets, types and popularity compare with its commander's usual."""
        facts, held, own = self._data.facts, self._query.cards, self._is_held[cards]
        size, rates = self._smoothed_size, self.prior.rates
        expected = rates * np.float32(len(held) / max(rates.sum(), 1))
        same_day = facts.total_by_release(self._is_held, cards) - own
        yield "same_release", same_day
        usual = facts.total_by_release(expected, cards) + SETTINGS.release_smoothing
        yield "release_lift", np.log((same_day + SETTINGS.release_smoothing) / usual)

        types = facts.groups[cards, : len(TYPES)]
        counts = facts.groups[held, : len(TYPES)].sum(axis=0) - own[:, None] * types
        usual = facts.type_members @ expected + SETTINGS.type_smoothing
        lifts = np.log((counts + SETTINGS.type_smoothing) / usual) * types
        yield "type_lift", lifts.sum(axis=1) / types.sum(axis=1).clip(1)
        yield "type_share", (counts * types).max(axis=1) / size
        yield "deck_conformity", (rates[held].sum() - own * rates[cards]) / (size - own)
        yield "deck_popularity", logit(self.prior.share[held]).sum() / size
        yield "deck_size", len(held)

    def _from_card(self, cards: Ints) -> Iterator[Feature]:
        """Yield plain facts of the card, with the deck's colour count and format."""
        facts, colours = self._data.facts, self._query.colours
        yield "is_land", facts.groups[cards, TYPES.index("Land")]
        costs = facts.groups[cards, -len(COSTS) :].astype(np.float32)
        yield "mana_value", costs @ np.array(COSTS, np.float32)
        yield "card_colours", np.bitwise_count(facts.identity[cards])
        yield "useful_mana_colours", np.bitwise_count(facts.produces[cards] & colours)
        yield "deck_colours", colours.bit_count()
        yield "is_tournament", self._data.format != "commander"
