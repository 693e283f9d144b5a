"""What a commander's decks play, before any card of this deck is looked at."""

from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.arrays import FloatArray, Ints, best
from decklore.measures.recommend.model_data import ALLOWS, BREADTH, ModelData, Query


@dataclass(frozen=True)
class PriorSettings:
    deck_size: int = 78
    """The cards of a usual deck besides its commanders and basic lands."""
    unseen_plays: float = 0.1
    """What a card that no profile lists is taken to have."""
    profiles_for_share: float = 20
    """The weight of profiles at which a share counts half."""
    like_commanders: int = 60
    sharpness: float = 7
    """How much more a commander counts for being more alike."""
    phrase_likeness: float = 1.0
    colour_likeness: float = 0.25
    other_format: float = 0.3
    """What a profile of another format counts for."""
    plays_for_lift: float = 0.02
    """The expected rate at which the like commanders' lift counts half."""
    theme_boost: float = 1.5
    phrase_boost: float = 3.0
    word_boost: float = 1.0
    decks_for_own: float = 6
    """The commander's own decks at which they count as much as all that is borrowed."""
    most_edhrec_decks: float = 100
    """EDHREC's decks are of all ages and partners, so more of them say no more."""


SETTINGS = PriorSettings()


class CommanderPrior:
    """Each array has a value for every card. `rates` is the estimate, and the rest its parts."""

    def __init__(self, known: ModelData, query: Query) -> None:
        self._known, self._query = known, query
        facts, profiles, commanders = known.facts, known.profiles, query.commanders
        self.playable = facts.playable(query.colours)
        self.playable[commanders] = False

        in_format = profiles.are_of(known.format)
        is_counted = in_format & profiles.from_edhrec & profiles.led_by_any(commanders)
        self.other_profiles = query.usable_profiles & ~is_counted
        self.other_profiles &= ~(in_format & profiles.led_by(commanders))
        self.profile_trust = self.other_profiles * np.where(in_format, 1, SETTINGS.other_format)
        self.profile_trust *= profiles.decks / (profiles.decks + SETTINGS.decks_for_own)

        self._shares, self.overall_share = self._shares_elsewhere()
        self.share = self._shares[BREADTH[query.colours]]
        self._compare_with_commanders()
        self.like_lift = self._lift(self._like_commanders())
        self.host_lift = self._lift(self._hosts())
        boost = (
            SETTINGS.theme_boost * self.theme_likeness
            + SETTINGS.phrase_boost * self.phrase_likeness.clip(max=0.4)
            + SETTINGS.word_boost * self.named_by_commander
        )
        borrowed = self.share * self.like_lift * np.exp(boost) * self.playable
        self.borrowed = _fill(borrowed, SETTINGS.deck_size)

        self.edhrec_rows = np.flatnonzero(is_counted & query.usable_profiles)
        self.edhrec_rate, self.edhrec_decks = self._from_edhrec()
        self.own_rows = np.flatnonzero(known.decks.led_by(commanders) & query.usable_decks)
        self.own_played, self.own_decks = self._from_own_decks()
        counted = self.edhrec_decks.clip(max=SETTINGS.most_edhrec_decks)
        played = self.own_played + counted * self.edhrec_rate
        played += SETTINGS.decks_for_own * self.borrowed
        self.rates = played / (self.own_decks + counted + SETTINGS.decks_for_own) * self.playable

    def _shares_elsewhere(self) -> tuple[FloatArray, FloatArray]:
        """How common each card is under other commanders: for each breadth, and in all."""
        facts, profiles, popularity = (
            self._known.facts,
            self._known.profiles,
            self._known.popularity,
        )
        played, eligible = popularity.played.copy(), popularity.eligible.copy()
        for row in np.flatnonzero(~self.other_profiles):
            mask, weight = profiles.identity[row], popularity.weights[row]
            _, cards, rates = profiles.rates.entries(np.array([row]))
            played[BREADTH[mask], cards] -= weight * rates
            eligible[BREADTH[mask]] -= weight * (
                facts.playable(mask) & (facts.released <= profiles.as_of[row])
            )
        played = played.clip(0)
        eligible = np.maximum(eligible, played)
        enough = SETTINGS.profiles_for_share
        overall = (played.sum(axis=0) + SETTINGS.unseen_plays) / (eligible.sum(axis=0) + enough)
        self.eligible = eligible.sum(axis=0)
        return (played + enough * overall) / (eligible + enough), overall

    def _compare_with_commanders(self) -> None:
        facts, commanders = self._known.facts, self._query.commanders
        themes = facts.card_vectors
        self.theme_likeness = themes @ (themes[commanders].sum(axis=0) / max(len(commanders), 1))
        _, phrases, weights = facts.phrases.entries(commanders)
        self.phrase_likeness = facts.phrases.column_sum(phrases, weights)
        named, had = (
            words.entries(commanders)[1] for words in (facts.names_words, facts.has_words)
        )
        has, names = facts.has_words, facts.names_words
        self.named_by_commander = np.maximum(has.column_sum(named), names.column_sum(named)).clip(
            max=1
        )
        self.shares_type = has.column_sum(had).clip(max=1)

    def _like_commanders(self) -> FloatArray:
        """A weight for each profile, by how like its commanders are to these."""
        profiles, query = self._known.profiles, self._query
        likeness = self.theme_likeness + SETTINGS.phrase_likeness * self.phrase_likeness
        likeness = likeness[profiles.commanders].mean(axis=1).clip(max=1.2)
        differences = np.bitwise_count(profiles.identity ^ query.colours)
        self.likeness = likeness
        weights = np.exp(
            SETTINGS.sharpness * (likeness - SETTINGS.colour_likeness * differences / 4)
        )
        return np.asarray(weights * self.profile_trust)

    def _hosts(self) -> FloatArray:
        """A weight for each profile, by how often its decks hold these commanders as cards."""
        rates = self._known.profiles.rates.column_sum(self._query.commanders)
        return np.asarray(rates * self.profile_trust)

    def _lift(self, weights: FloatArray) -> FloatArray:
        """How many times more the weightiest profiles play each card than their colours explain."""
        facts, profiles = self._known.facts, self._known.profiles
        rows = best(weights, SETTINGS.like_commanders)
        if not len(rows):
            return np.ones(len(facts), np.float32)
        weights = weights[rows] / weights[rows].sum()
        by_mask = np.bincount(profiles.identity[rows], weights, 32)
        allowed = ((np.arange(4)[:, None] == BREADTH) * by_mask) @ ALLOWS
        expected = (allowed.astype(np.float32).take(facts.identity, axis=1) * self._shares).sum(0)
        expected *= facts.not_before(profiles.as_of[rows], weights)
        # A rare card needs less to go on, or nothing could lift it.
        slack = 0.3 * self.share + SETTINGS.plays_for_lift * np.sqrt(self.share)
        return np.asarray((profiles.rates.sum(rows, weights) + slack) / (expected + slack))

    def _from_edhrec(self) -> tuple[FloatArray, FloatArray]:
        """EDHREC's rate, with the unlisted cards filled in, and the decks behind it."""
        facts, profiles = self._known.facts, self._known.profiles
        played, decks = np.zeros((2, len(facts)), np.float32)
        self.is_listed = np.zeros(len(facts), bool)
        for row in self.edhrec_rows:
            eligible = facts.playable(profiles.identity[row]) & self.playable
            eligible &= facts.released <= profiles.as_of[row]
            rates = profiles.rates.sum(np.array([row])) * eligible
            self.is_listed |= rates > 0
            room = max(SETTINGS.deck_size - rates.sum(), 0.05 * SETTINGS.deck_size)
            unlisted = _fill(self.borrowed * eligible * (rates == 0), room)
            rates += unlisted.clip(max=profiles.least_rate[row])
            played += rates * profiles.decks[row]
            decks += eligible * profiles.decks[row]
        return played / decks.clip(1e-6), decks

    def _from_own_decks(self) -> tuple[FloatArray, FloatArray]:
        """The weight of the commander's decks that play each card, and of those that could."""
        decks = self._known.decks
        rows: Ints = self.own_rows[np.argsort(-decks.as_of[self.own_rows], kind="stable")][:200]
        weights = decks.decks[rows]
        played = decks.rates.sum(rows, weights)
        eligible = self._known.facts.not_before(decks.as_of[rows], weights)
        return played, np.maximum(eligible, played)


def _fill(rates: FloatArray, total: float) -> FloatArray:
    """Scale the rates to about this total, keeping each below 1."""
    scaled = rates * np.float32(min(total / max(rates.sum(), 1e-6), 3))
    return np.asarray(scaled / np.sqrt(np.sqrt(1 + np.square(np.square(scaled)))))
