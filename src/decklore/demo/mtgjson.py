"""Invented cards and decks, written as MTGJSON writes real ones."""

import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from decklore.decks.record import RawDeck
from decklore.demo.cards import InventedCard
from decklore.demo.lore import LORE

META = {"date": "2026-01-01", "version": "5.3.0+20260101"}

_SUPERTYPES = ("Basic", "Legendary")
_KEYWORD = re.compile(
    r"(?:^|;;)(Flying|Trample|Reach|Menace|Vigilance|First strike|Lifelink|Flash|Deathtouch"
    r"|Partner|Ward|Cycling|Kicker|Foretell|Equip|Landfall)\b"
)


def mtgjson_files(cards: Iterable[InventedCard], precons: Iterable[RawDeck]) -> dict[str, bytes]:
    """Each file's content, by its path under MTGJSON's download address."""
    sets = [
        {"code": code, "name": each.name, "releaseDate": each.released, "type": "expansion"}
        for code, each in LORE.sets.items()
    ]
    files: dict[str, Any] = {
        "Meta.json": META,
        "AtomicCards.json": {card.name: list(_faces(card)) for card in cards},
        "SetList.json": sets,
        "DeckList.json": [],
    }
    for deck in precons:
        code, name = deck.source_id.split("/")
        file_name = f"{name.title().replace(' ', '')}_{code}"
        heading = {"code": code, "name": name, "releaseDate": deck.updated}
        heading["type"] = "Commander Deck"
        files["DeckList.json"].append(heading | {"fileName": file_name})
        files[f"decks/{file_name}.json"] = heading | {
            "commander": [{"name": card, "count": 1} for card in deck.commanders],
            "mainBoard": [{"name": card, "count": count} for card, count in deck.cards.items()],
            "sideBoard": [],
        }
    return {path: msgspec.json.encode({"meta": META, "data": data}) for path, data in files.items()}


def _mana_value(cost: str) -> int:
    return sum(int(symbol) if symbol.isdigit() else 1 for symbol in re.findall(r"\{(\w+)\}", cost))


def _faces(card: InventedCard) -> Iterator[dict[str, Any]]:
    fields = (card.name, card.cost, card.type_line, card.text)
    faces = list(zip(*(map(str.strip, field.split("//")) for field in fields), strict=True))
    layout = "normal" if len(faces) == 1 else "modal_dfc" if "Land" in card.type_line else "split"
    legality = "Banned" if card.name == LORE.banned else "Legal"
    for side, (name, cost, type_line, text) in zip("ab", faces, strict=False):
        kinds, _, subtypes = (part.split() for part in type_line.partition(" — "))
        face = {
            "name": card.name,
            "layout": layout,
            "manaValue": float(_mana_value(card.cost if layout == "split" else cost)),
            "colorIdentity": sorted(set(card.identity) - {"C"}),
            "type": type_line,
            "supertypes": [kind for kind in kinds if kind in _SUPERTYPES],
            "types": [kind for kind in kinds if kind not in _SUPERTYPES],
            "subtypes": subtypes,
            "text": text.replace(";;", "\n"),
            "legalities": {"commander": legality, "duel": legality},
            "printings": [card.set_code],
            "identifiers": {"scryfallOracleId": str(uuid.uuid5(uuid.NAMESPACE_OID, card.name))},
        }
        where_it_applies = {
            "faceName": len(faces) > 1 and name,
            "side": len(faces) > 1 and side,
            "manaCost": cost,
            "keywords": _KEYWORD.findall(card.text),
            "power": "Creature" in kinds and str(_mana_value(cost)),
            "toughness": "Creature" in kinds and str(_mana_value(cost) + len(name) % 2),
            "leadershipSkills": "Legendary" in kinds and {"commander": True},
            "isGameChanger": card.name in LORE.game_changers,
        }
        yield face | {key: value for key, value in where_it_applies.items() if value}
