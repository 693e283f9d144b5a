"""How good brews, plans and mana bases are, beside real decks that the corpus does not hold.

python benchmarks/brew.py --data DIR --held-out decks.jsonl.gz [--commanders 200] [--aims]

DIR needs prices and EDHREC's counts. The held-out decks need quantities, and must not be in DIR.
"""

import argparse
import gzip
import json
import time
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import decklore
from decklore.advice.castable.chance import mean_castable
from decklore.cards.text.power import POWER_KINDS, power_kinds
from decklore.corpus.arguments import find_deck
from decklore.corpus.recommender import load_recommender
from decklore.decks.brackets import lowest_bracket
from decklore.decks.commanders import commander_label
from decklore.decks.price import card_price, deck_price
from decklore.decks.rules import find_problems
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database

BUDGET, PLAN_BUDGET, PLAN_BRACKET = 50, 20, 3
MOST_PLAYED = """
    select card_id from edhrec_commanders as leaders
    join edhrec_cards as counts on counts.commander = counts_from
    join cards on name = card
    where leaders.commander = ? order by counts.decks desc, card
"""


class Trial:
    def __init__(self, data):
        self.corpus, self.database = decklore.open(data), Database(DataFolder(data))
        self.model = load_recommender(self.database.connection, "commander")
        self.figures = defaultdict(list)

    def ask(self, question, deck, **limits):
        zone = [card.name for card in (*deck.commanders, deck.companion) if card]
        cards = {card.name: copies for card, copies in deck.library.items()}
        started = time.process_time()
        answer = getattr(self.corpus, question)(zone, cards=cards, **limits)
        self.figures[f"CPU seconds, {question}"].append(time.process_time() - started)
        return answer, self.with_cards(deck, answer["cards"])

    def with_cards(self, deck, names):
        return replace(deck, cards={self.corpus.catalog.require(c): n for c, n in names.items()})

    def is_within(self, deck, bracket=5):
        floor = lowest_bracket(deck.with_companion, self.corpus.combo_index.held(deck))
        return not find_problems(deck, "commander") and floor.bracket <= bracket

    def run(self, real_decks, aims):
        zone = replace(
            real_decks[0], cards=dict.fromkeys(real_decks[0].commanders, 1), companion=None
        )
        _, brew = self.ask("brew", zone)
        self.figures["brew is legal"].append(self.is_within(brew))
        if aims:
            self.themed(zone, brew, real_decks)
            self.in_bracket(zone)
            return
        self.compare(brew, real_decks)
        self.under_budget(zone, brew)
        self.plan(real_decks[0])
        self.mana(real_decks[0])

    def compare(self, brew, real_decks):
        self.figures["castable, brew"].append(mean_castable(brew))
        self.figures["castable, real decks"].append(np.mean(list(map(mean_castable, real_decks))))
        ours = nonbasic(brew)
        ranked = self.database.rows(MOST_PLAYED, [commander_label(brew.commanders)])
        cards = (self.corpus.catalog.cards[card_id] for (card_id,) in ranked)
        theirs = [card for card in cards if is_playable(card, brew)][: len(ours)]
        shared = [
            np.mean([len({*some} & nonbasic(d)) for d in real_decks]) for some in (ours, theirs)
        ]
        if len(theirs) == len(ours):
            self.figures["cards shared with real decks, brew"].append(shared[0])
            self.figures["cards shared, as many of EDHREC's most played"].append(shared[1])
            self.figures["cards shared, difference"].append(shared[0] - shared[1])
        else:
            self.figures["cards shared, brew without enough counts to compare"].append(shared[0])

    def under_budget(self, zone, brew):
        left = BUDGET - deck_price(zone.cards).total
        try:
            _, cheap = self.ask("brew", zone, budget=BUDGET)
        except decklore.DeckloreError:
            self.figures["left after the commander, where $50 was refused"].append(left)
            return
        price = deck_price(cheap.cards)
        is_paid = price.total <= BUDGET and {c.name for c in zone.cards}.issuperset(price.unpriced)
        self.figures["$50 brew is legal and within budget"].append(
            self.is_within(cheap) and is_paid
        )
        self.figures["castable, $50 brew"].append(mean_castable(cheap))
        chances = self.model.score([card.card_id for card in zone.commanders], []).chances
        ranked = (self.corpus.catalog.cards[card_id] for card_id in np.argsort(-chances)[:5_000])
        slots, greedy = Counter(card.is_land for card in nonbasic(brew)), []
        for card in ranked:
            cost = card_price(card)
            if (
                slots[card.is_land]
                and is_playable(card, brew)
                and cost is not None
                and cost <= left
            ):
                slots[card.is_land] -= 1
                left -= cost
                greedy.append(card)
        whole = sum(chances[card.card_id] for card in nonbasic(brew))
        for name, cards in (
            ("brew", nonbasic(cheap)),
            ("best cards that still fit the money", greedy),
        ):
            kept = sum(chances[card.card_id] for card in cards) / whole
            self.figures[f"score kept at $50, {name}"].append(kept)

    def themed(self, zone, plain, real_decks):
        """Brew for the first theme of each real deck, and compare both brews with those decks."""
        by_theme = defaultdict(list)
        for deck in real_decks:
            for first in self.corpus.deck_themes(deck)[:1]:
                by_theme[first.theme].append(deck)
        usual = self.corpus.themes(commander=commander_label(zone.commanders), limit=1)["theme"]
        for theme, decks in by_theme.items():
            _, brew = self.ask("brew", zone, theme=theme)
            ours, theirs = (
                np.mean([len(nonbasic(one) & nonbasic(deck)) for deck in decks])
                for one in (brew, plain)
            )
            kind = "the commander's first theme" if theme in usual else "another theme"
            self.figures[f"cards shared with decks of {kind}, themed brew"].append(ours)
            self.figures[f"cards shared with decks of {kind}, plain brew"].append(theirs)
            self.figures[f"cards shared with decks of {kind}, difference"].append(ours - theirs)
            names = self.database.rows("select card from theme_cards where theme = ?", [theme])
            count = len({name for (name,) in names} & {card.name for card in brew.library})
            self.figures["themed brew has 15 of the theme's cards"].append(count >= 15)

    def in_bracket(self, zone):
        for bracket in range(max(2, lowest_bracket(zone.commanders).bracket), 5):
            answer, brew = self.ask("brew", zone, bracket=bracket)
            self.figures[f"bracket {bracket} brew, price"].append(answer["price"])
            for kind in POWER_KINDS:
                count = sum(kind in power_kinds(card) for card in brew.library)
                self.figures[f"bracket {bracket} brew, {kind}"].append(count)

    def plan(self, deck):
        answer, after = self.ask("advise", deck, budget=PLAN_BUDGET, bracket=PLAN_BRACKET)
        required = {cut["card"] for cut in answer["cuts"] if cut["required"]}
        cards = Counter({card.name: copies for card, copies in deck.cards.items()})
        reachable = max(PLAN_BRACKET, lowest_bracket(deck.commanders).bracket)
        is_sound = self.is_within(after, reachable)
        for swap in answer["swaps"]:
            cards = cards + Counter([swap["add"]]) - Counter([swap["cut"]])
            if swap["cut"] not in required:
                is_sound &= self.is_within(self.with_cards(deck, cards), reachable)
        added = Counter(self.corpus.catalog.require(swap["add"]) for swap in answer["swaps"])
        price, combos = deck_price(added), self.corpus.combo_index
        kept = [c for c in combos.held(deck) if c not in combos.held(after)]
        names = [{self.corpus.catalog.cards[card_id].name for card_id in c.cards} for c in kept]
        is_sound &= all(required & pieces for pieces in names) and cards == Counter(answer["cards"])
        is_sound &= price.total <= PLAN_BUDGET and not price.unpriced
        self.figures["plan keeps every limit and combo, after each swap"].append(is_sound)

    def mana(self, deck):
        answer, _ = self.ask("mana", deck)
        colours = f"{len(deck.identity)} colours"
        if len(deck.identity) in (2, 3, 5):
            self.figures[f"castable, {colours}, real decks"].append(answer["castable"])
            self.figures[f"castable, {colours}, after mana"].append(answer["after"]["castable"])


def nonbasic(deck):
    return {card for card in deck.library if not card.is_basic}


def is_playable(card, deck):
    is_legal = deck.allows(card) and not card.is_banned("commander")
    return is_legal and not card.is_basic and card not in deck.commanders


def held_out(path, catalog, for_tuning):
    """Return the legal decks of the tuning or the held-out commanders, by commander."""
    decks = defaultdict(list)
    for line in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        try:
            deck = find_deck(catalog, line["commanders"], line["cards"])
        except decklore.InputError:
            continue
        if not find_problems(deck, "commander"):
            decks[zlib.crc32(commander_label(deck.commanders).encode())].append(deck)
    return [decks[key] for key in sorted(decks) if (key % 2 == 0) == for_tuning]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--held-out", type=Path, required=True)
    parser.add_argument("--commanders", type=int, default=200)
    parser.add_argument("--tuning", action="store_true", help="use the other half of them")
    parser.add_argument("--aims", action="store_true", help="measure --theme and --bracket instead")
    options = parser.parse_args()
    print(f"Data: the corpus in {options.data}, judged on the decks in {options.held_out}.\n")
    trial = Trial(options.data)
    for decks in held_out(options.held_out, trial.corpus.catalog, options.tuning)[
        : options.commanders
    ]:
        trial.run(decks, options.aims)
    print("| Measure | Commanders | Mean | 95% interval | Least | Most |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name, values in sorted(trial.figures.items()):
        values = np.array(values, float)
        mean = f"{values.mean():.3f} | ±{1.96 * values.std() / len(values) ** 0.5:.3f}"
        print(f"| {name} | {len(values)} | {mean} | {values.min():.2f} | {values.max():.2f} |")


if __name__ == "__main__":
    main()
