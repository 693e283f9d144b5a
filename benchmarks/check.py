"""How often an unmarked commander is inferred rightly, on the real decks in ../shared."""

import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from decklore.decks.files.reading import read_deck
from decklore.files import read_lines
from decklore.importing import import_paths
from decklore.importing.corpus_lines import MAX_LINE_LENGTH, read_line
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder

SHARED = Path(__file__).resolve().parents[2] / "shared"
CARDS = SHARED / "cards" / "AtomicCards.json.xz"
CORPUS = SHARED / "decks" / "moxfield_casual.jsonl.gz"
DECKS = 400

LAYOUTS = {
    "commander last, after a blank line": lambda leaders, rest: [*sorted(rest), None, *leaders],
    "commander first, rest sorted": lambda leaders, rest: leaders + sorted(rest),
    "commander first, rest shuffled": lambda leaders, rest: leaders + shuffled(rest),
    "commander first, rest by type": lambda leaders, rest: leaders + by_type(rest),
    "commander last, rest by type": lambda leaders, rest: by_type(rest) + leaders,
    "commander first, rest by type and cost": lambda leaders, rest: leaders + by_cost(rest),
    "all by type and cost": lambda leaders, rest: by_cost(leaders + rest),
    "all by type": lambda leaders, rest: by_type(leaders + rest),
    "all sorted": lambda leaders, rest: sorted(leaders + rest),
    "all shuffled": lambda leaders, rest: shuffled(leaders + rest),
}


def shuffled(rows):
    return random.sample(rows, len(rows))


def type_order(card):
    """Order the cards as a list by type does, with creatures first and lands last."""
    return card.is_land, () if "Creature" in card.types else card.types


def by_type(rows):
    return sorted(shuffled(rows), key=lambda row: type_order(row[2]))


def by_cost(rows):
    return sorted(shuffled(rows), key=lambda row: (type_order(row[2]), row[2].mana_value))


def show_inference(folder, catalog):
    decks = map(read_line, read_lines(CORPUS, MAX_LINE_LENGTH))
    whole = [deck for deck in decks if sum(deck.cards.values()) + len(deck.commanders) == 100]
    whole = [deck for deck in whole if all(map(catalog.find, [*deck.cards, *deck.commanders]))]
    sample, path = random.sample(whole, DECKS), folder.root / "deck.txt"
    print(f"\n{f'{DECKS} Moxfield decks, commander unmarked':46}  right  asked  wrong")
    for layout, arrange in LAYOUTS.items():
        outcomes = Counter()
        for deck in sample:
            rows = arrange(
                [(name, 1, catalog.find(name)) for name in deck.commanders],
                [(name, copies, catalog.find(name)) for name, copies in deck.cards.items()],
            )
            path.write_text("\n".join(f"{r[1]} {r[0]}" if r else "" for r in rows), "utf-8")
            found = set(read_deck(path, catalog).deck.commanders)
            right = found == set(map(catalog.find, deck.commanders))
            outcomes["right" if right else "wrong" if found else "asked"] += 1
        shares = "".join(f"{outcomes[key] / DECKS:7.1%}" for key in ("right", "asked", "wrong"))
        print(f"{layout:46}{shares}")


def main():
    if not CORPUS.is_file():
        raise SystemExit(f"This needs the real decks in {CORPUS}.")
    print(f"Data: the real cards in {CARDS}, and decks from {CORPUS}.")
    random.seed(0)
    with TemporaryDirectory() as root:
        folder = DataFolder(Path(root))
        import_paths(folder, [CARDS, *SHARED.glob("cards/*.tsv")])
        catalog = load_catalog(folder)
        show_inference(folder, catalog)


if __name__ == "__main__":
    main()
