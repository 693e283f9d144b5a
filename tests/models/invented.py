"""Cards and decks written out in a test, in the shape that the analytics take."""

from datetime import date

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.card import Card
from decklore.cards.frame import card_frame
from decklore.cards.mana.production import produced_mana
from decklore.cards.text.roles import card_roles
from decklore.measures.matrix import DeckMatrix

OLD, NEW = date(2000, 1, 1), date(2025, 1, 1)


def card(name, text="", type_line="Instant", identity="C", **facts):
    kinds, _, subtypes = (part.split() for part in type_line.partition(" — "))
    return {
        "name": name,
        "identity": identity,
        "mana_value": 2.0,
        "mana_cost": "{2}",
        "type_line": type_line,
        "rules_text": text,
        "released": OLD,
        "layout": "normal",
        "supertypes": kinds[:-1],
        "types": kinds[-1:],
        "subtypes": subtypes,
        "keywords": [],
        "power": None,
        "toughness": None,
        "produces": produced_mana(text, kinds, subtypes),
        "commander_legality": "legal",
        "duel_legality": "legal",
        "can_lead": False,
        "is_game_changer": False,
        "oracle_id": None,
    } | facts


def frame(*cards):
    rows = card_frame([Card(card_id=number, **facts) for number, facts in enumerate(cards)])
    return rows.with_columns(card_roles(rows))


def deck(*names, **facts):
    defaults = {"identity": "WUBRG", "as_of": NEW, "weight": 1.0, "commander": "Anyone"}
    return {"names": list(names)} | defaults | facts


def matrix(cards, decks):
    """A deck's `commander` leads it if it is among the deck's cards."""
    names = cards["name"].to_list()
    plays = np.array([[name in one["names"] for name in names] for one in decks])
    leads = plays & np.array([[name == one["commander"] for name in names] for one in decks])
    rows = pl.DataFrame(decks).drop("names")
    return DeckMatrix(rows, csr_array(plays, dtype=np.uint8), csr_array(leads, dtype=np.uint8))
