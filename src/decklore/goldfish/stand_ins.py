"""Plain cards that stand in for a name that matched no card, or that a deck might add."""

from decklore.cards.card import Card
from decklore.colours import LAND_TYPES


def _card(card_id: int, name: str, type_line: str, cost: str, text: str, produces: str) -> Card:
    kinds, _, subtypes = type_line.partition(" — ")
    return Card(
        card_id=card_id,
        name=name,
        identity="C",
        mana_value=int(cost.strip("{}") or 0),
        mana_cost=cost,
        type_line=type_line,
        rules_text=text,
        released=None,
        layout="normal",
        supertypes=tuple(kinds.split()[:-1]),
        types=tuple(kinds.split()[-1:]),
        subtypes=tuple(subtypes.split()),
        keywords=(),
        power=None,
        toughness=None,
        produces=produces,
        commander_legality="legal",
        duel_legality="legal",
        can_lead=False,
        is_game_changer=False,
        oracle_id=None,
    )


UNKNOWN = _card(-2, "an unknown card", "Sorcery", "", "", "")
ROCK = _card(-3, "a two-mana rock", "Artifact", "{2}", "{T}: Add one mana of any color.", "WUBRG")
BASICS = {
    colour: _card(-4 - position, name, f"Basic Land — {name}", "", "", colour)
    for position, (name, colour) in enumerate(LAND_TYPES.items())
} | {"C": _card(-9, "Wastes", "Basic Land", "", "{T}: Add {C}.", "C")}
