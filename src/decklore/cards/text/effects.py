"""Reads what an ability does to its player's own mana and cards, as steps that can be carried out.

A clause that does not bear on those is skipped. Reading stops at a condition that it does not know,
so a card is never credited with an effect that might not happen.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from decklore.cards.mana.costs import mana_mask
from decklore.cards.mana.lands import Condition
from decklore.cards.mana.production import ANY_COLOUR
from decklore.cards.text.patterns import NUMBER_WORDS
from decklore.colours import LAND_TYPES

Zone = Literal["library", "top", "revealed", "hand", "battlefield", "graveyard", "exile"]
Measure = Literal[
    "count",
    "makers",
    "idle",
    "colours",
    "total power",
    "greatest power",
    "devotion",
    "counters",
    "revealed",
    "lost mana value",
    "lost power",
    "domain",
    "greatest mana value",
]

SELF = "~"
"""The kind that names only the card itself."""
EVERY = 20
"""The number that stands for "all" and "any number of"."""
TALLY = "tally"
"""The name that `with_tally` gives to the one kind of counter that is kept for a card."""
MOST_OF_ANYTHING = 60
"""Amounts are capped at this, which keeps a runaway engine within a game's integers."""

NUMBER = rf"(?:{'|'.join(sorted(NUMBER_WORDS, key=len, reverse=True))}|\d+)"
# A kind of card that `is_of_kind` can judge. The words ruled out describe the state of a game.
KIND = (
    r"(?:(?!(?:tokens?|modified|attacking|tapped|untapped|equipped|enchanted|historic|foods?"
    r"|treasures?|clues?|commanders?|opponents?|target|that|you|your|with|of|from|named|each"
    r"|first|second|among|face-down|kicked|counters?|and put|then)\b)[a-z/'-]++,? ?)+?"
    r"(?: with (?:power|mana value) \d+(?: or (?:greater|less))?| of the chosen type)?"
)


class Amount(NamedTuple):
    """A number, or that number times a measure of the player's permanents of some kind."""

    times: int = 1
    kind: str = ""
    measure: Measure = "count"
    """`makers` counts those that have a mana ability of their own, and `idle` the others.

    `revealed` counts among the cards that the same ability took from the top of the library, and
    the `lost` measures are of the card that was given up to pay for it.
    """
    most: int = MOST_OF_ANYTHING


class AddMana(NamedTuple):
    mana: tuple[int, ...]
    """For each mana, the mask of the types that it may be."""
    amount: Amount = Amount()


class MakeTokens(NamedTuple):
    """Tokens that are sacrificed for one mana: Treasures, or colourless ones such as Spawn."""

    amount: Amount
    is_colourless: bool = False
    is_tapped: bool = False


class Draw(NamedTuple):
    """Takes cards from the top of the library, to the hand unless they are milled or revealed."""

    amount: Amount
    to: Zone = "hand"


class Move(NamedTuple):
    """Moves cards of the player's choice: a search, a sacrifice, a discard or a land from hand."""

    source: Zone
    kind: str
    to: Zone
    copies: int = 1
    is_tapped: bool = False
    repeats: Amount | None = None
    """How many times the move is made, if that depends on the game."""


class ExtraLands(NamedTuple):
    drops: int


class MakeSources(NamedTuple):
    """Tokens that make one mana in each later turn."""

    mana: int
    amount: Amount
    are_lands: bool = False


class AddCounters(NamedTuple):
    """Puts counters on the card itself."""

    counters: int


class Untap(NamedTuple):
    """Untaps the permanents of a kind that make the most mana."""

    kind: str
    copies: int
    is_in_combat: bool = False
    """Their mana then comes in the second main phase, and cannot be added to the first's."""


class BecomeMonarch(NamedTuple):
    """With no opponent to take the title, the player draws one more card in each turn."""


Effect = (
    AddMana | MakeTokens | MakeSources | Draw | Move | ExtraLands | AddCounters | Untap
    | BecomeMonarch
)  # fmt: skip
_Reader = Callable[[re.Match[str]], list[Effect] | None]

_YOURS = r"(?:you control|on the battlefield)"
_MEASURES: tuple[tuple[str, Measure], ...] = (
    (rf"(?:the number of )?colors? among (?P<kind>{KIND}) you control", "colours"),
    (rf"the greatest (?:power|toughness) among (?P<kind>{KIND}) you control", "greatest power"),
    (r"the total power of (?:attacking )?(?P<kind>creatures)(?: you control)?", "total power"),
    (rf"the greatest mana value among (?P<kind>{KIND}) you control", "greatest mana value"),
    (r"(?:the number of )?basic land types? among (?P<kind>lands) you control", "domain"),
    (r"(?P<kind>~)'s power", "total power"),
    (r"your devotion to (?P<kind>\w+)(?: color)?", "devotion"),
    (rf"(?:the number of )?{TALLY} counters? on (?P<kind>~)", "counters"),
    (rf"(?P<kind>(?:{KIND} )?card) (?:put into your graveyard|revealed) this way", "revealed"),
    (r"the (?:sacrificed|exiled) (?P<kind>creature)'s mana value", "lost mana value"),
    (r"the sacrificed (?P<kind>creature)'s power", "lost power"),
    (rf"(?:the number of )?(?:other )?(?P<kind>{KIND}) {_YOURS}", "count"),
)
_SCALE = re.compile(r",? (?:for each|where x is|equal to) (.*)")
_CHOICE = re.compile(r"(?:\{[wubrgc]\},? )+(?:or|and/or) \{[wubrgc]\}")
_WORDED_MANA = re.compile(rf"({NUMBER}|x|an amount of) (?:mana (?:of|in) (.*)|(\{{[wubrgc]\}}))")
_CONTROLS = re.compile(rf"you control (?:an?|another|({NUMBER}) or more) (?:other )?({KIND})")


def number(word: str) -> int:
    return int(word) if word.isdecimal() else NUMBER_WORDS.get(word, EVERY)


def read_amount(phrase: str, times: int = 1) -> Amount | None:
    """Read a phrase such as "the number of elves you control"."""
    for pattern, measure in _MEASURES:
        if found := re.fullmatch(pattern, phrase):
            return Amount(times, found["kind"], measure)
    return None


def read_condition(phrase: str) -> Condition | None:
    """Read a phrase such as "you control three or more artifacts"."""
    found = _CONTROLS.fullmatch(phrase)
    return Condition(found[2], number(found[1] or "one")) if found else None


def read_mana(phrase: str) -> AddMana | None:
    """Read what follows "add", such as "{g} for each elf you control"."""
    amount: Amount | None = Amount()
    if scale := _SCALE.search(phrase):
        phrase, amount = phrase[: scale.start()], read_amount(scale[1])
    symbols = [mana_mask(letter.upper()) for letter in re.findall(r"\{([wubrgc])\}", phrase)]
    named = sum(set(symbols))
    if amount is None:
        return None
    if re.fullmatch(r"(\{[wubrgc]\})+", phrase):
        return AddMana(tuple(symbols), amount)
    if _CHOICE.fullmatch(phrase) or re.fullmatch(r"\{.\} or one mana of the chosen color", phrase):
        return AddMana((ANY_COLOUR if "chosen" in phrase else named,), amount)
    worded = _WORDED_MANA.fullmatch(phrase)
    if not worded or (worded[1] in ("x", "an amount of") and not scale):
        return None
    if among := re.search(r"among (.*) you control", phrase):
        return AddMana((ANY_COLOUR,), Amount(1, among[1], "colours")) if scale else None
    count = 1 if worded[1] in ("x", "an amount of") else number(worded[1])
    return AddMana((named or ANY_COLOUR,) * count, amount)


def read_effects(text: str) -> list[Effect]:
    """Read the effects in the part of an ability that follows its cost or trigger."""
    effects: list[Effect] = []
    while text := text[_JOINT.match(text).end() :]:  # type: ignore[union-attr]
        for pattern, reader in _CLAUSES:
            if (found := pattern.match(text)) and (read := reader(found)) is not None:
                effects += read
                text = text[found.end() :]
                break
        else:
            clause = _CLAUSE_END.split(text, maxsplit=1)[0]
            if _BARS_THE_REST.search(clause):
                break
            text = text[max(1, len(clause)) :]
    return effects


def _scaled(count: str, rest: str | None) -> Amount | None:
    times = 1 if count in ("x", "") else number(count)
    if scale := _SCALE.fullmatch(rest or ""):
        return read_amount(scale[1], times)
    return None if count in ("x", "") else Amount(times)


def _add(found: re.Match[str]) -> list[Effect] | None:
    mana = read_mana(found[1])
    return [mana] if mana else None


def _tokens(found: re.Match[str]) -> list[Effect] | None:
    amount = _scaled(found["count"].replace("a number of", "x"), found["rest"])
    if amount is None:
        return None
    return [MakeTokens(amount, "eldrazi" in found["token"], bool(found["tapped"]))]


def _mana_creatures(found: re.Match[str]) -> list[Effect] | None:
    mana = read_mana(found["mana"])
    if not mana or len(mana.mana) > 1 or mana.amount.kind:
        return None
    return [MakeSources(mana.mana[0], Amount(number(found["count"])))]


def _land_tokens(found: re.Match[str]) -> list[Effect] | None:
    colours = "".join(colour for name, colour in LAND_TYPES.items() if name.lower() in found[0])
    mana = ANY_COLOUR if "every basic land type" in found[0] else mana_mask(colours)
    return [MakeSources(mana, Amount(number(found["count"])), are_lands=True)] if mana else None


def _if_revealed(found: re.Match[str]) -> list[Effect]:
    """Read the Treasures that depend on the cards just taken from the library."""
    return [
        effect._replace(
            amount=Amount(effect.amount.times, found["kind"], "revealed", effect.amount.times)
        )
        for effect in read_effects(found["then"])
        if isinstance(effect, MakeTokens) and not effect.amount.kind
    ]


def _draw(found: re.Match[str]) -> list[Effect] | None:
    amount = _scaled(found["count"] or "", found["rest"])
    return [Draw(amount)] if amount else None


def _search(found: re.Match[str]) -> list[Effect] | None:
    kind, copies, rest = found["kind"] or "card", number(found["count"]), found["rest"]
    if "the other into your hand" in rest:
        return [Move("library", kind, "battlefield", 1, True), Move("library", kind, "hand")]
    places: dict[str, Zone] = {
        "onto the battlefield": "battlefield",
        "into your hand": "hand",
        "on top": "top",
    }
    place = re.search("|".join(places), rest)
    if (
        not place
        or "opponent's control" in rest
        or re.search(r"\bif\b|opponent", rest[: place.start()])
    ):
        return None
    search = Move("library", kind, places[place[0]], copies, "battlefield tapped" in rest)
    if found["count"] != "x":
        return [search]
    scale = re.match(r", where x is ([^.,]*)", rest)
    repeats = read_amount(scale[1]) if scale else None
    return [search._replace(copies=1, repeats=repeats)] if repeats else None


def _take(source: Zone) -> _Reader:
    def read(found: re.Match[str]) -> list[Effect]:
        to: Zone = "hand" if "hand" in found["to"] else "battlefield"
        kind = found["kind"] or "card"
        return [Move(source, kind, to, number(found["count"] or "one"), "tapped" in found["to"])]

    return read


def _top_land(found: re.Match[str]) -> list[Effect]:
    land = Move("revealed", "land", "battlefield", 1, bool(found[1]))
    return [Draw(Amount(), "revealed"), land, Move("revealed", "card", "hand")]


_TO = r"(?P<to>(?:on|in)?to (?:your hand|the battlefield(?: tapped)?))"
_COUNT = rf"(?:up to )?(?P<count>{NUMBER}|all|any number of)"
_BOUND = r"(?: with (?:power|mana value) \d+(?: or \w+)?)?"
_REST = r"(?P<rest>,? (?:for each|where x is|equal to) (?:(?!, then )[^.])*)?"
_TAKEN = r"(?:exiled|milled|revealed)"
_END = r"(?=[.,]| and | at random|$)"
_PATTERNS: tuple[tuple[str, _Reader], ...] = (
    (r"adds? (?:an additional )?([^.]*?)(?=\.|, then| and you|$)", _add),
    (
        rf"creates? (?:a food token or )?(?P<count>a number of|{NUMBER}|x) (?P<tapped>tapped )?"
        r"(?P<token>treasure|gold|\d/1 colorless eldrazi (?:spawn|scion) creature) tokens?"
        rf'(?: with "[^"]*"|{_REST}{_END})',
        _tokens,
    ),
    (
        rf'creates? (?P<count>{NUMBER}) [^."]*creature tokens? with '
        r'"\{t\}: add (?P<mana>[^."]*)\."',
        _mana_creatures,
    ),
    (rf'create (?P<count>{NUMBER}) [^.,"]*\bland (?:creature )?tokens?[^."]*', _land_tokens),
    (
        rf"if (?:you {_TAKEN} )?an? (?P<kind>{KIND} card)(?: (?:is|was) {_TAKEN})? this way, "
        r"(?P<then>create [^.]*)",
        _if_revealed,
    ),
    (
        rf"put ({NUMBER}) {TALLY} counters? on ~{_END}",
        lambda found: [AddCounters(number(found[1]))],
    ),
    (r"become the monarch", lambda _: [BecomeMonarch()]),
    (rf"draws? (?:(?P<count>{NUMBER}|x) )?(?:additional )?cards?{_REST}{_END}", _draw),
    (
        rf"search your library (?:and/or graveyard )?for (?:up to )?"
        rf"(?P<count>{NUMBER}|x|all|any number of) (?P<kind>(?:{KIND} )?cards?"
        rf"{_BOUND})(?: that share a land type)?"
        r"(?P<rest>(?:,| and|\. put) [^.]*(?:\. (?:put|shuffle)[^.]*)?)",
        _search,
    ),
    (
        r"(?:reveal|look at) the top card of your library\. if it's a land card, (?:you may )?"
        r"put it onto the battlefield( tapped)?\. [^.]*(?:into your hand|draw a card)",
        _top_land,
    ),
    (
        rf"reveal cards from the top of your library until you reveal (?P<count>{NUMBER}) "
        rf"(?P<kind>land) cards?\. put (?:that|those)(?: land)? cards? {_TO}",
        _take("library"),
    ),
    (
        rf"(?:look at|reveal) (?:the top )?({NUMBER}) cards (?:from the top )?of your library",
        lambda found: [Draw(Amount(number(found[1])), "revealed")],
    ),
    (
        rf"(?:put|reveal) {_COUNT} (?:of (?:them|those cards)|(?P<kind>{KIND} cards?{_BOUND}) "
        rf"from among them)(?: and put (?:it|that card|them))? {_TO}",
        _take("revealed"),
    ),
    (
        rf"put {_COUNT} (?P<kind>(?:basic |(?:\w+, )+or )?land) cards? from (?:your|their) hand"
        rf"(?: (?:and/)?or graveyard)? {_TO}",
        _take("hand"),
    ),
    (
        rf"return (?:{_COUNT} )?(?:target )?(?P<kind>(?:land|(?:legendary )?permanent) cards?"
        rf"{_BOUND})(?: with different names)? from your graveyard {_TO}",
        _take("graveyard"),
    ),
    (
        rf"put ({NUMBER}) cards from your hand on top of your library",
        lambda found: [Move("hand", "card", "top", number(found[1]))],
    ),
    (
        rf"return an? ({KIND}) you control to its owner's hand",
        lambda found: [Move("battlefield", found[1], "hand")],
    ),
    (
        rf"mill ({NUMBER}) cards?{_END}",
        lambda found: [Draw(Amount(number(found[1])), "graveyard")],
    ),
    (
        rf"discards? ({NUMBER}|your|their) (?:cards?|hand)",
        lambda found: [Move("hand", "card", "graveyard", number(found[1]))],
    ),
    (
        rf"sacrifice ({NUMBER}) (lands?){_END}",
        lambda found: [Move("battlefield", found[2], "graveyard", number(found[1]))],
    ),
    (r"sacrifice ~(?=\.| and)", lambda _: [Move("battlefield", SELF, "graveyard")]),
    (r"exile ~(?=\.| and)", lambda _: [Move("battlefield", SELF, "exile")]),
    (
        rf"play (?:up to )?({NUMBER}) additional lands? this turn",
        lambda found: [ExtraLands(number(found[1]))],
    ),
)
_CLAUSES = tuple((re.compile(pattern), reader) for pattern, reader in _PATTERNS)
_JOINT = re.compile(r"(?:[.,]? ?(?:if you do, |(?:then|and|you|may|\w+ player) ))*[., ]*")
_CLAUSE_END = re.compile(r"\.|, then | and (?=you|draw|create|add)|, (?=draw|create)")
_BARS_THE_REST = re.compile(
    r"\b(?:if|unless|when|whenever|for each|at the beginning|pay|sacrifice|discard|remove|roll"
    r"|flip|shuffles all|opponent (?:may|chooses)|choose (?!a color)"
    r'|exile (?!~|the top|up to one target))|"'
)
