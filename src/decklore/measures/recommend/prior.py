"""Estimate what a commander's decks play, before looking at any card of the deck itself."""

from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.arrays import FloatArray, best, column_counts, row_sum
from decklore.measures.recommend.model_data import ALLOWS, BREADTH, IN_BREADTH, DeckQuery, ModelData


@dataclass(frozen=True)
class PriorSettings:
    """How a commander's rates are estimated from its own decks and from other commanders'."""

    deck_size: int = 78
    """A usual deck has this many cards besides its commanders and basic lands."""
    profiles_for_share: float = 20
    """A share is shrunk as if profiles of this total weight had played the card as usual."""
    other_format: float = 0.3
    """The weight of a profile of another format is scaled by this."""

    profiles_for_lift: int = 60
    """A lift is measured on this many profiles, those with the largest weights."""
    sharpness: float = 7
    """A similar commander's weight is the exponential of this times its similarity."""
    phrase_weight: float = 1.0
    """The weight of shared phrases, beside card vectors, in two commanders' similarity."""
    most_similarity: float = 1.2
    """Similarity is capped at this, so that one near copy of a commander does not decide alone."""
    colour_penalty: float = 0.0625
    """Each colour that only one of two commanders has takes this off their similarity."""
    lift_smoothing: float = 0.3
    """This multiple of a card's share is added above and below the line in its lift."""
    rare_lift_smoothing: float = 0.02
    """This multiple of the share's square root is added too, which matters for rare cards."""

    vector_boost: float = 1.5
    """A card's log rate rises by this times its vector's product with the commander's."""
    phrase_boost: float = 3.0
    """A card's log rate rises by this times its phrases' similarity to the commander's."""
    most_boosted_similarity: float = 0.4
    """The similarity of phrases is capped at this in that boost."""
    word_boost: float = 1.0
    """A card's log rate rises by up to this if it has or names a type that the commander names."""
    most_scaling: float = 3
    """Rates are multiplied by at most this to make them add up to a whole deck."""

    decks_for_own: float = 6
    """This many of the commander's own decks count as much as all that is borrowed."""
    most_own_decks: int = 200
    """Only this many of the commander's newest decks are counted."""
    most_edhrec_decks: float = 100
    """EDHREC's counts weigh as at most this many decks, as they mix all dates and partners."""
    least_unlisted_share: float = 0.05
    """At least this share of a deck is left for the cards that EDHREC does not list."""


SETTINGS = PriorSettings()


class CommanderPrior:
    """The estimated rate of every card in decks of the query's commanders.

    `rates` is the estimate. It mixes the commanders' stored decks, EDHREC's counts and `borrowed`,
    which is what other commanders suggest. The other arrays are its parts, kept as features.
    """

    def __init__(self, data: ModelData, query: DeckQuery) -> None:
        self._data, self._query = data, query
        facts, profiles, commanders = data.facts, data.profiles, query.commanders
        self.playable = facts.playable(query.colours)
        self.playable[commanders] = False

        in_format = profiles.in_format(data.format)
        is_counted = in_format & profiles.from_edhrec & profiles.led_by_any(commanders)
        self.other_profiles = query.usable_profiles & ~is_counted
        self.other_profiles &= ~(in_format & profiles.led_by(commanders))
        self.profile_weights = self.other_profiles * np.where(in_format, 1, SETTINGS.other_format)
        self.profile_weights *= profiles.decks / (profiles.decks + SETTINGS.decks_for_own)

        self._shares, self.overall_share = self._shares_elsewhere()
        self.share = self._shares[BREADTH[query.colours]]
        from_text = SETTINGS.profiles_for_share / (self.eligible + SETTINGS.profiles_for_share)
        self.novelty = (1 - facts.pair_exposure) * from_text
        """This is 1 for a card newer than every list, and falls to 0 as lists could play it."""
        self._compare_with_commanders()
        self.similar_lift = self._lift(self._similar_commanders())
        self.host_lift = self._lift(self._hosts())
        boost = (
            SETTINGS.vector_boost * self.vector_similarity
            + SETTINGS.phrase_boost
            * self.phrase_similarity.clip(max=SETTINGS.most_boosted_similarity)
            + SETTINGS.word_boost * self.named_by_commander
        )
        borrowed = self.share * self.similar_lift * np.exp(boost) * self.playable
        self.borrowed = _scale_to_total(borrowed, SETTINGS.deck_size)

        self.edhrec_rows = np.flatnonzero(is_counted & query.usable_profiles)
        self.edhrec_rate, self.edhrec_decks = self._from_edhrec()
        self.own_rows = np.flatnonzero(data.decks.led_by(commanders) & query.usable_decks)
        self.own_played, self.own_decks = self._from_own_decks()
        counted = self.edhrec_decks.clip(max=SETTINGS.most_edhrec_decks)
        played = self.own_played + counted * self.edhrec_rate
        played += SETTINGS.decks_for_own * self.borrowed
        self.rates = played / (self.own_decks + counted + SETTINGS.decks_for_own) * self.playable

    def _shares_elsewhere(self) -> tuple[FloatArray, FloatArray]:
        """Return each card's share under other commanders, by `BREADTH` group and overall."""
        facts, profiles, popularity = self._data.facts, self._data.profiles, self._data.popularity
        played, eligible = popularity.played.copy(), popularity.eligible.copy()
        for row in np.flatnonzero(~self.other_profiles):
            mask, weight = profiles.identity[row], popularity.weights[row]
            played[BREADTH[mask]] -= weight * profiles.rates[row].toarray()
            eligible[BREADTH[mask]] -= weight * (
                facts.playable(mask) & (facts.released <= profiles.as_of[row])
            )
        played = played.clip(0)
        eligible = np.maximum(eligible, played)
        enough = SETTINGS.profiles_for_share
        self.eligible = eligible.sum(axis=0)
        overall = (played.sum(axis=0) + enough * facts.text_share) / (self.eligible + enough)
        return (played + enough * overall) / (eligible + enough), overall

    def _compare_with_commanders(self) -> None:
        """Measure how like the commanders each card is, in vector, phrases and types."""
        facts, commanders = self._data.facts, self._query.commanders
        vectors, has, names = facts.card_vectors, facts.has_words, facts.names_words
        mean_vector = vectors[commanders].sum(axis=0) / max(len(commanders), 1)
        self.vector_similarity = vectors @ mean_vector
        phrases = facts.phrases[commanders]
        self.phrase_similarity = row_sum(facts.phrase_holders, phrases.indices, phrases.data)
        named = column_counts(names, commanders)
        self.named_by_commander = np.maximum(has @ named, names @ named).clip(max=1)
        self.shares_type = (has @ column_counts(has, commanders)).clip(max=1)

    def _similar_commanders(self) -> FloatArray:
        """Weight each profile by how similar its commanders are to the query's."""
        profiles, query = self._data.profiles, self._query
        similarity = self.vector_similarity + SETTINGS.phrase_weight * self.phrase_similarity
        similarity = similarity[profiles.commanders].mean(axis=1).clip(max=SETTINGS.most_similarity)
        differences = np.bitwise_count(profiles.identity ^ query.colours)
        self.profile_similarity = similarity
        weights = np.exp(SETTINGS.sharpness * (similarity - SETTINGS.colour_penalty * differences))
        return np.asarray(weights * self.profile_weights)

    def _hosts(self) -> FloatArray:
        """Weight each profile by how often its decks play the query's commanders among their 99."""
        rates = self._data.profiles.overlaps(self._query.commanders)
        return np.asarray(rates * self.profile_weights)

    def _lift(self, weights: FloatArray) -> FloatArray:
        """Return how many times more than usual the top-weighted profiles play each card."""
        facts, profiles = self._data.facts, self._data.profiles
        rows = best(weights, SETTINGS.profiles_for_lift)
        if not len(rows):
            return np.ones(len(facts), np.float32)
        weights = weights[rows] / weights[rows].sum()
        by_mask = np.bincount(profiles.identity[rows], weights, len(ALLOWS))
        allowed = (IN_BREADTH * by_mask) @ ALLOWS
        expected = (allowed.astype(np.float32).take(facts.identity, axis=1) * self._shares).sum(0)
        expected *= facts.eligible_weight(profiles.as_of[rows], weights)
        # The smoothing shrinks with the card's share, or a rare card could never be lifted.
        smoothing = SETTINGS.lift_smoothing * self.share
        smoothing += SETTINGS.rare_lift_smoothing * np.sqrt(self.share)
        return np.asarray(
            (row_sum(profiles.rates, rows, weights) + smoothing) / (expected + smoothing)
        )

    def _from_edhrec(self) -> tuple[FloatArray, FloatArray]:
        """Return EDHREC's rates, with unlisted cards estimated, and the decks behind each rate."""
        facts, profiles = self._data.facts, self._data.profiles
        played, decks = np.zeros((2, len(facts)), np.float32)
        self.is_listed = np.zeros(len(facts), bool)
        for row in self.edhrec_rows:
            eligible = facts.playable(profiles.identity[row]) & self.playable
            eligible &= facts.released <= profiles.as_of[row]
            rates = profiles.rates[row].toarray() * eligible
            self.is_listed |= rates > 0
            room = max(
                SETTINGS.deck_size - rates.sum(), SETTINGS.least_unlisted_share * SETTINGS.deck_size
            )
            unlisted = _scale_to_total(self.borrowed * eligible * (rates == 0), room)
            rates += unlisted.clip(max=profiles.least_rate[row])
            played += rates * profiles.decks[row]
            decks += eligible * profiles.decks[row]
        return played / decks.clip(1e-6), decks

    def _from_own_decks(self) -> tuple[FloatArray, FloatArray]:
        """Return the weight of the commander's decks that play each card, and that could have."""
        decks = self._data.decks
        newest_first = self.own_rows[np.argsort(-decks.as_of[self.own_rows], kind="stable")]
        rows = newest_first[: SETTINGS.most_own_decks]
        weights = decks.decks[rows]
        played = row_sum(decks.rates, rows, weights)
        eligible = self._data.facts.eligible_weight(decks.as_of[rows], weights)
        return played, np.maximum(eligible, played)


def _scale_to_total(rates: FloatArray, total: float) -> FloatArray:
    """Scale the rates to about this total, keeping each below 1."""
    scaled = rates * np.float32(min(total / max(rates.sum(), 1e-6), SETTINGS.most_scaling))
    # x / (1 + x⁴)^¼ is close to x for small rates, and approaches 1 for large ones.
    return np.asarray(scaled / np.sqrt(np.sqrt(1 + np.square(np.square(scaled)))))
