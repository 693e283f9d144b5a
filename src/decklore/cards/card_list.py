"""Makes the `Card` records from MTGJSON's faces and sets, which may come as rows of parquet."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import msgspec
import polars as pl

from decklore.cards.card import Card
from decklore.cards.mana.costs import mana_letters, mana_mask
from decklore.cards.mana.production import produced_mana
from decklore.cards.mtgjson import CardSet, Face
from decklore.cards.text.roles import with_roles
from decklore.colours import identity_of

# These sets, and sets of these types, gain cards for months or years but carry their opening date.
_GROWING_SETS = frozenset({"MGB", "PLST", "PSAL", "SLC", "SLD", "SLU", "SLX", "SPG"})
_GROWING_TYPES = frozenset({"masterpiece", "memorabilia", "promo", "treasure_chest"})
_CAST_EITHER_WAY = ("adventure", "modal_dfc")
_LIST_COLUMNS = ("colorIdentity", "supertypes", "types", "subtypes", "keywords", "producedMana")


def make_cards(
    atomic: Mapping[str, list[Face]],
    sets: Sequence[CardSet],
    tags: Mapping[str, Collection[str]] = {},
) -> list[Card]:
    """Make every card, in name order. A card's position in that order is its `card_id`.

    `tags` are by Oracle id: the slugs and aliases of Scryfall's tags.
    """
    sets_by_code = {card_set.code: card_set for card_set in sets}
    cards = [
        _card(card_id, name, faces, _released(faces[0], sets_by_code))
        for card_id, (name, faces) in enumerate(_distinct_cards(atomic))
    ]
    return with_roles(cards, tags)


def _distinct_cards(atomic: Mapping[str, list[Face]]) -> Iterator[tuple[str, list[Face]]]:
    for name, objects in sorted(atomic.items()):
        rebalanced = name.startswith("A-") and name.replace("A-", "") in atomic
        # A playtest card can share a real card's key: the one legal somewhere takes each side.
        by_side = {
            face.side: face
            for face in sorted(objects, key=lambda face: sum(map(bool, face.legalities.values())))
            if face.layout != "reversible_card"
        }
        if by_side and not rebalanced:
            yield name, [by_side[side] for side in sorted(by_side)]


def _released(front: Face, sets: Mapping[str, CardSet]) -> date | None:
    codes = [front.first_printing] if front.first_printing in sets else front.printings
    dated = [
        (card_set.type in _GROWING_TYPES or card_set.code in _GROWING_SETS, card_set.release_date)
        for code in codes
        if (card_set := sets.get(code or "")) and card_set.release_date
    ]
    if front.original_release_date:
        dated.append((False, front.original_release_date))
    return min(dated)[1] if dated else None


def _card(card_id: int, name: str, faces: list[Face], released: date | None) -> Card:
    front = faces[0]
    # A meld result is marked legal, yet it is only ever the back of two other cards.
    legalities = front.legalities if front.side == "a" else {}
    split = front.layout in ("split", "aftermath")
    return Card(
        card_id=card_id,
        name=name,
        identity=identity_of(front.color_identity),
        mana_value=front.mana_value or 0.0,
        mana_cost=" // ".join(face.mana_cost for face in faces) if split else front.mana_cost,
        type_line=" // ".join(face.type or "" for face in faces),
        rules_text="\n//\n".join(face.text for face in faces),
        released=released,
        layout=front.layout or "normal",
        supertypes=front.supertypes,
        types=front.types,
        subtypes=front.subtypes,
        keywords=front.keywords,
        power=front.power,
        toughness=front.toughness,
        produces=_produces(faces),
        commander_legality=(legalities.get("commander") or "not_legal").lower(),
        duel_legality=(legalities.get("duel") or "not_legal").lower(),
        can_lead=front.side == "a" and front.leadership_skills.get("commander", False),
        is_game_changer=front.is_game_changer,
        oracle_id=front.identifiers.get("scryfallOracleId"),
        back_cost=faces[-1].mana_cost if front.layout in _CAST_EITHER_WAY and faces[1:] else "",
        scryfall_id=front.identifiers.get("scryfallId"),
        mtgo_id=front.identifiers.get("mtgoId"),
    )


def _produces(faces: list[Face]) -> str:
    played = faces if faces[0].layout == "modal_dfc" else faces[:1]
    made = ""
    for face in [face for face in played if "Land" in face.types] or played:
        # Some card lists lack the text of a modal card's back, and such lands give their colours.
        if face.side == "b" and "Land" in face.types and not face.text:
            made += "".join(face.produced_mana or face.color_identity)
        made += produced_mana(face.text, face.types, face.subtypes, face.produced_mana or ())
    return mana_letters(mana_mask(made))


def read_faces(rows: pl.DataFrame) -> dict[str, list[Face]]:
    """Convert rows of MTGJSON's parquet files to faces, grouped by card name as in AtomicCards."""
    lists = pl.col(_LIST_COLUMNS).cast(pl.String).str.split(", ").list.filter(pl.element() != "")
    rows = rows.with_columns(lists, identifiers=pl.struct("^(scryfall.*|mtgo)Id$"))
    faces = defaultdict(list)
    for row in rows.iter_rows(named=True):
        face = _face(row)
        faces[face.name].append(face)
    return dict(faces)


def _face(row: dict[str, Any]) -> Face:
    facts = {name: value for name, value in row.items() if value is not None}
    facts["leadershipSkills"] = msgspec.json.decode(row["leadershipSkills"] or "{}")
    return msgspec.convert({"type": None, "colorIdentity": []} | facts, Face)


def read_sets(rows: pl.DataFrame) -> list[CardSet]:
    return msgspec.convert(rows.to_dicts(), list[CardSet])
