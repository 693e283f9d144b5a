"""What is read from rules text beside Scryfall's tags, and `castable` beside Karsten's table.

`python benchmarks/cards.py DATA_FOLDER`, on a folder with the `mtgjson` and `scryfall` downloads.
The table is in ../shared.
"""

import csv
import sys
from datetime import date
from pathlib import Path

import decklore
from decklore.advice.castable.chance import OPENING_HAND
from decklore.advice.castable.payments import chance_to_pay, draw_weights, land_kinds
from decklore.cards.mana.costs import ANY_MANA, mana_letters, mana_mask, union
from decklore.cards.mana.lands import enters_tapped, plays_as_land
from decklore.cards.mana.production import mana_abilities
from decklore.cards.text.bracket_effects import denies_lands, gives_extra_turns
from decklore.store.downloads.download import read_download
from decklore.store.downloads.scryfall import TAGS
from decklore.store.folder import DataFolder

KARSTEN = Path(__file__).resolve().parents[2] / "shared" / "tables" / "karsten_2022_sources.csv"
TAGGED_UNTIL = date(2025, 8, 1)
"""Later cards are not in the copy of the tags that the docs' figures are from."""


def colours(card):
    return len(mana_letters(union(one.mana for one in mana_abilities(card))).strip("C"))


def land(test):
    return lambda card: plays_as_land(card) and test(card)


READINGS = {
    "mass-land-denial": denies_lands,
    "extra-turn": gives_extra_turns,
    "fetchland": land(lambda card: any("card" in one.borrows for one in mana_abilities(card))),
    "manaless-land": land(lambda card: all("card" in one.borrows for one in mana_abilities(card))),
    "restricted-mana": land(lambda card: any(a.only_for is not None for a in mana_abilities(card))),
    "tapland": land(lambda card: enters_tapped(card) == "always"),
    "conditional-tapland": land(lambda card: enters_tapped(card) == "sometimes"),
    "dual-land": land(lambda card: colours(card) == 2),
    "triland": land(lambda card: colours(card) == 3),
    "rainbow-land": land(lambda card: colours(card) == 5),
    "mana-rock": lambda card: "Artifact" in card.types and not card.is_land and card.produces,
    "mana-dork": lambda card: "Creature" in card.types and card.produces,
}
OF_ANY_CARD = ("mass-land-denial", "extra-turn", "mana-rock", "mana-dork")


def show_tags(data):
    tables = read_download(DataFolder(data), TAGS).tables
    slugs = {name: tag for tag, aliases in tables["tags"].rows() for name in (tag, *aliases)}
    known = set(tables["taggings"]["oracle_id"])
    with decklore.open(data) as corpus:
        cards = [
            card
            for card in corpus.catalog.cards
            if card.oracle_id in known
            and card.commander_legality != "not_legal"
            and (card.released or date.max) < TAGGED_UNTIL
            and card.rules_text != "\n//\n"
        ]
    print(f"{len(cards):,} cards\n{'tag':20} tagged   read   both")
    for tag, reading in READINGS.items():
        ids = set(tables["taggings"].filter(tag=slugs[tag])["oracle_id"])
        among = cards if tag in OF_ANY_CARD else list(filter(plays_as_land, cards))
        tagged, read = {c for c in among if c.oracle_id in ids}, set(filter(reading, among))
        print(f"{tag:20}{len(tagged):7}{len(read):7}{len(tagged & read):7}")
        for label, rest in (("only tagged", tagged - read), ("only read", read - tagged)):
            if rest:
                print(f"    {label}: {'; '.join(sorted(card.name for card in rest)[:20])}")


def castable(turn, pips, sources, lands):
    symbols = ((mana_mask("W"),) * pips + (ANY_MANA,) * (turn - pips),)
    source, other = land_kinds(symbols, [[mana_mask(colour) for colour in "WU"]])
    kinds = [source] * sources + [other] * (lands - sources)
    return chance_to_pay(symbols, kinds, draw_weights(lands, 99, OPENING_HAND + turn, turn))


def show_sources():
    print("\ncost    target  Karsten  castable there  sources for the target")
    for row in csv.DictReader(KARSTEN.read_text().splitlines()):
        if row["deck_size"] == "99":
            turn, pips, his, lands = (
                int(row[key]) for key in ("mana_value", "colored_pips", "sources", "lands")
            )
            chances = [castable(turn, pips, sources, lands) for sources in range(lands + 1)]
            ours = next(n for n, chance in enumerate(chances) if chance >= (89 + turn) / 100)
            print(f"{row['cost']:8}{89 + turn:5}%{his:9}{chances[his]:16.1%}{ours:8}")


if __name__ == "__main__":
    print(f"Data: the cards and tags in {sys.argv[1]}, and the table in {KARSTEN}.\n")
    show_tags(Path(sys.argv[1]))
    show_sources()
