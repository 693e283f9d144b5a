"""Invented cards in the wording of real ones, and decks of them."""

from itertools import count

from decklore.cards.card import Card
from decklore.cards.mana.costs import parse_cost
from decklore.cards.mana.production import produced_mana
from decklore.colours import LAND_TYPES, identity_of
from decklore.decks.rules import Deck

_IDS = count()


def card(type_line, text="", cost="", name=None, **facts):
    kinds, _, subtypes = (part.split() for part in type_line.split(" // ")[0].partition(" — "))
    supertypes = [word for word in kinds if word in ("Basic", "Legendary", "Snow")]
    card_id = next(_IDS)
    usual = {
        "identity": identity_of(set(cost) & set("WUBRG")),
        "mana_value": parse_cost(cost)[0],
        "layout": "normal",
        "keywords": (),
        "produces": produced_mana(text, kinds, subtypes),
        "can_lead": "Legendary Creature" in type_line,
        "is_game_changer": False,
        **dict.fromkeys(("released", "power", "toughness", "oracle_id")),
        **dict.fromkeys(("commander_legality", "duel_legality"), "legal"),
    }
    return Card(
        card_id=card_id,
        name=name or f"Card {card_id}",
        mana_cost=cost,
        type_line=type_line,
        rules_text=text,
        supertypes=tuple(supertypes),
        types=tuple(word for word in kinds if word not in supertypes),
        subtypes=tuple(subtypes),
        **usual | facts,
    )


def land(text, type_line="Land", **facts):
    return card(type_line, text, **facts)


def spell(cost, type_line="Sorcery", text="", **facts):
    return card(type_line, text, cost, **facts)


def leader(identity, text="", cost="{5}", **facts):
    return card("Legendary Creature — Noble", text, cost, identity=identity, **facts)


def deck(commander, cards, rest=None):
    """`rest` makes it up to a hundred."""
    cards = {commander: 1} | (dict.fromkeys(cards, 1) if isinstance(cards, list) else cards)
    return Deck([commander], cards | ({rest: 100 - sum(cards.values())} if rest else {}))


def fetch(kind, cost="{T}, Pay 1 life"):
    return land(
        f"{cost}, Sacrifice this land: Search your library for {kind}, put it onto the "
        "battlefield, then shuffle."
    )


PLAINS, ISLAND, SWAMP, MOUNTAIN, FOREST = (
    land("", f"Basic Land — {name}", name=name, identity=colour)
    for name, colour in LAND_TYPES.items()
)
WASTES = land("{T}: Add {C}.", "Basic Land", name="Wastes")
FILLER = card("Artifact", name="Filler")
