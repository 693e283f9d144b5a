"""The goldfish beside mtg-mana-simulator: speed, agreement, and how much ramp is modelled.

It needs the real cards and decks in ../shared.
"""

import json
import random
import time
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from mtg_mana_simulator.ai import AI, improved_land_choice
from mtg_mana_simulator.card import Card as PeerCard

from decklore.cards.text.play_reader import read_play
from decklore.corpus.arguments import find_deck
from decklore.files import read_lines
from decklore.goldfish.playbook import Playbook, Setup
from decklore.goldfish.simulate import Options, simulate
from decklore.importing import import_paths
from decklore.importing.corpus_lines import MAX_LINE_LENGTH, read_line
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder

SHARED = Path(__file__).resolve().parents[2] / "shared"
CARDS = SHARED / "cards" / "AtomicCards.json.xz"
TURNS, PEER_GAMES, GAMES, DECKS = 8, 2500, 50_000, 9
COMPARED_GAMES = 20_000

# Each is the peer's card, a real card that does the same, and its copies.
SIMPLE_DECK = [
    (PeerCard.untapped_land, "Wastes", 38),
    (PeerCard.untapped_rock(2, 1), "Thought Vessel", 10),
    (PeerCard.filler, "Counterspell", 51),
]


def read_decks(name):
    return list(map(read_line, read_lines(SHARED / "decks" / f"{name}.jsonl.gz", MAX_LINE_LENGTH)))


def play_peer(player, games):
    cards = [card for card, _, copies in SIMPLE_DECK for _ in range(copies)]
    return [player.run(deck=random.sample(cards, len(cards)), turns=TURNS) for _ in range(games)]


def games_a_second(play, games):
    start = time.process_time()
    play()
    return games / (time.process_time() - start)


def show_speed(catalog):
    """Time the two in turn, so that both meet the same load on the machine."""
    known = [
        deck
        for deck in read_decks("moxfield_casual")
        if all(map(catalog.find, [*deck.commanders, *deck.cards]))
    ]
    decks = [find_deck(catalog, deck.commanders, deck.cards) for deck in random.sample(known, 100)]
    print(f"\n{f'Games of {TURNS} turns a CPU second':44}  goldfish     peer  ratio")
    ratios = []
    for deck in [deck for deck in decks if len(deck.identity) == 3 and deck.size == 100][:DECKS]:
        peer = games_a_second(lambda: play_peer(AI.less_naive, PEER_GAMES), PEER_GAMES)
        ours = games_a_second(
            lambda deck=deck: simulate(Playbook(Setup.of(deck)), Options(TURNS, GAMES)), GAMES
        )
        ratios.append(ours / peer)
        print(f"{deck.commanders[0].name[:44]:44}{ours:10,.0f}{peer:9,.0f}{ours / peer:7.1f}")
    print(f"Median ratio {median(ratios):.1f}, least {min(ratios):.1f}")


def show_agreement(catalog):
    cards = {name: copies for _, name, copies in SIMPLE_DECK}
    book = Playbook(Setup.of(find_deck(catalog, (), cards)))
    results = {
        "goldfish": simulate(book, Options(TURNS, COMPARED_GAMES, mulligan=False)).mana.T,
        "peer": np.array(play_peer(AI(choose=improved_land_choice), COMPARED_GAMES)),
    }
    print("\nMana by turn with 38 lands and 10 two-mana rocks, and no mulligans")
    for name, mana in results.items():
        error = mana.std(axis=0).max() / COMPARED_GAMES**0.5
        print(f"{name:10}{''.join(f'{one:7.3f}' for one in mana.mean(axis=0))}  ± {error:.3f}")


def show_coverage(catalog, tagged):
    find = cache(catalog.find)
    print("\nShare of the ramp that is modelled, weighted by play")
    for name in ("edhrec_casual", "moxfield_casual"):
        played = Counter(card for deck in read_decks(name) for card in map(find, deck.cards))
        ramp = [card for card in played if card and not card.is_land and card.oracle_id in tagged]
        modelled = sum(played[card] for card in ramp if read_play(card).ramps)
        print(
            f"{name:18}{modelled / sum(played[card] for card in ramp):6.1%} of {len(ramp):,} cards"
        )


def tagged_as_ramp():
    [path] = (SHARED / "downloads" / "data.scryfall.io").rglob("*.jsonl*")
    tags = map(json.loads, read_lines(path, 100_000_000))
    ramp = next(tag for tag in tags if "ramp" in (tag["slug"], *tag["aliases"]))
    return {tagging["oracle_id"] for tagging in ramp["taggings"]}


def main():
    if not CARDS.is_file():
        raise SystemExit(f"This needs the real cards in {CARDS}.")
    print(f"Data: the real cards, decks and tags in {SHARED}.")
    random.seed(0)
    with TemporaryDirectory() as root:
        folder = DataFolder(Path(root))
        import_paths(folder, [CARDS, *SHARED.glob("cards/*.tsv")])
        catalog = load_catalog(folder)
        show_speed(catalog)
        show_agreement(catalog)
        show_coverage(catalog, tagged_as_ramp())


if __name__ == "__main__":
    main()
