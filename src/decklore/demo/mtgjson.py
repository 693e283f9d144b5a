"""Writes the invented cards and precons in MTGJSON's file formats."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from random import Random
from typing import Any
from zlib import crc32

import msgspec
import polars as pl

from decklore.colours import COLOURS
from decklore.decks.record import RawDeck
from decklore.demo.cards import InventedCard
from decklore.demo.lore import LORE

PUBLISHED = datetime(2026, 1, 1, tzinfo=UTC)
META = {"date": f"{PUBLISHED:%Y-%m-%d}", "version": f"5.3.0+{PUBLISHED:%Y%m%d}"}

_SETS = [
    {"code": code, "name": each.name, "releaseDate": str(each.released), "type": "expansion"}
    for code, each in LORE.sets.items()
]
_EUROS_A_DOLLAR = 0.9
_SUPERTYPES = ("Basic", "Legendary")
_KEYWORD = re.compile(
    r"(?:^|;;)(Flying|Trample|Reach|Menace|Vigilance|First strike|Lifelink|Flash|Deathtouch"
    r"|Partner|Ward|Cycling|Kicker|Foretell|Equip|Landfall)\b"
)


def json_files(cards: Iterable[InventedCard]) -> dict[str, bytes]:
    """Return the content of the JSON files that a user would import, by file name."""
    files = {
        "AtomicCards.json": {card.name: list(_faces(card)) for card in cards},
        "SetList.json": _SETS,
    }
    return {name: msgspec.json.encode({"meta": META, "data": data}) for name, data in files.items()}


def parquet_files(
    cards: Mapping[str, InventedCard], precons: Iterable[RawDeck]
) -> dict[str, bytes]:
    """Return the parquet files that a crawl would fetch, by name. Each card has one printing."""
    printings = pl.DataFrame(
        [row for card in cards.values() for row in _printing(card)], infer_schema_length=None
    )
    tables = {
        "cards": printings.drop("legalities", "identifiers"),
        "cardLegalities": printings.select("uuid", "legalities").unnest("legalities"),
        "cardIdentifiers": printings.select("uuid", "identifiers").unnest("identifiers"),
        "sets": pl.DataFrame(_SETS),
        "meta": pl.DataFrame([META]),
        "AllPricesToday": pl.DataFrame([row for card in cards.values() for row in _prices(card)]),
        "setDecks": pl.DataFrame([_product(deck, cards) for deck in precons]),
    }
    return {f"{name}.parquet": _parquet(table) for name, table in tables.items()}


def dollar_price(name: str) -> float | None:
    if name == LORE.unpriced:
        return None
    return LORE.prices.get(name) or round(0.1 * 50 ** Random(name).random(), 2)


def _parquet(table: pl.DataFrame) -> bytes:
    content = io.BytesIO()
    table.write_parquet(content)
    return content.getvalue()


def _uuid(card: InventedCard, side: str = "a") -> str:
    return f"{card.oracle_id}-{side}"


def _printing(card: InventedCard) -> Iterator[dict[str, Any]]:
    flavour = next((alias for alias, name in LORE.flavour_names.items() if name == card.name), None)
    for face in _faces(card):
        yield face | {
            **{key: ", ".join(value) for key, value in face.items() if isinstance(value, list)},
            "uuid": _uuid(card, face.get("side", "a")),
            "setCode": card.set_code,
            "flavorName": flavour,
            "identifiers": face["identifiers"] | {"mtgoId": str(crc32(card.name.encode()))},
            "leadershipSkills": _as_json(face.get("leadershipSkills")),
        }


def _prices(card: InventedCard) -> Iterator[dict[str, Any]]:
    if dollars := dollar_price(card.name):
        offer = {"uuid": _uuid(card), "date": META["date"], "source": "paper", "finish": "normal"}
        for currency, price in (("USD", dollars), ("EUR", round(dollars * _EUROS_A_DOLLAR, 2))):
            yield offer | {"price_type": "retail", "currency": currency, "price": float(price)}


def _product(deck: RawDeck, cards: Mapping[str, InventedCard]) -> dict[str, Any]:
    code, name = deck.source_id.split("/")
    zones: dict[str, Mapping[str, int | None]] = {
        "commander": dict.fromkeys(deck.commanders, 1),
        "mainBoard": deck.cards,
    }
    return {
        "code": code,
        "name": name,
        "type": "Commander Deck",
        "releaseDate": str(deck.updated),
        **{
            zone: _as_json([{"uuid": _uuid(cards[card]), "count": n} for card, n in copies.items()])
            for zone, copies in zones.items()
        },
    }


def _as_json(value: object) -> str | None:
    return msgspec.json.encode(value).decode() if value else None


def _mana_value(cost: str) -> int:
    return sum(int(symbol) if symbol.isdigit() else 1 for symbol in re.findall(r"\{(\w+)\}", cost))


def _produced_mana(text: str) -> list[str]:
    """Return the colours that a card's text can produce.

    Like MTGJSON's `producedMana`, this covers both faces and any Treasures that the card makes.
    """
    added = " ".join(re.findall(r"Add [^.]*", text))
    any_colour = COLOURS if "any color" in added or "Treasure" in text else ""
    return sorted({*re.findall(r"\{([WUBRGC])\}", added), *any_colour})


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
            "identifiers": {"scryfallOracleId": card.oracle_id},
        }
        where_it_applies = {
            "faceName": len(faces) > 1 and name,
            "side": len(faces) > 1 and side,
            "manaCost": cost,
            "keywords": _KEYWORD.findall(card.text),
            "power": "Creature" in kinds and str(_mana_value(cost)),
            "toughness": "Creature" in kinds and str(_mana_value(cost) + len(name) % 2),
            "leadershipSkills": "Legendary" in kinds and {"commander": True},
            "producedMana": _produced_mana(card.text),
            "isGameChanger": card.name in LORE.game_changers,
        }
        yield face | {key: value for key, value in where_it_applies.items() if value}
