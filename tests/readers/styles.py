"""Writers of every supported style: `write(commanders, cards, sideboard)` gives a file's text."""

import csv
import io
import json
from xml.sax.saxutils import quoteattr


def _lines(cards, shape="{n} {name}"):
    return "".join(shape.format(n=n, name=name) + "\n" for name, n in cards.items())


def _headed(commander, main, side, shape="{n} {name}"):
    return lambda c, m, s: (
        f"{commander}\n{_lines(c, shape)}\n{main}\n{_lines(m, shape)}\n{side}\n{_lines(s, shape)}"
    )


def _marked(commander, main, side):
    return lambda c, m, s: _lines(m, main) + _lines(c, commander) + _lines(s, side)


def _table(header, row, delimiter=","):
    def write(*boards):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
        writer.writerow(header)
        for zone, cards in zip("cms", boards, strict=True):
            writer.writerows(row(zone, name, n) for name, n in cards.items())
        return text.getvalue()

    return write


def _elements(cards, shape):
    return _lines({quoteattr(name): n for name, n in cards.items()}, shape)


def _mtgo_dek(c, m, s):
    shape = '<Cards CatID="7" Quantity="{{n}}" Sideboard="{}" Name={{name}} Annotation="{}" />'
    boards = ((m, "false", 0), (s, "true", 0), (c, "true", 16777728))
    cards = "".join(_elements(board, shape.format(*flags)) for board, *flags in boards)
    return f'<?xml version="1.0" encoding="utf-8"?>\n<Deck>\n{cards}</Deck>'


def _cockatrice(c, m, _):
    shape = '<card number="{n}" name={name}/>'
    zones = "".join(
        f'<zone name="{zone}">{_elements(cards, shape)}</zone>'
        for zone, cards in (("main", m), ("side", c), ("tokens", {"Imp": 1}))
    )
    return f"<cockatrice_deck>{zones}</cockatrice_deck>"


def _moxfield_board(cards):
    return {name: {"quantity": n, "card": {"name": name}} for name, n in cards.items()}


def _moxfield_v2(c, m, s):
    boards = {"commanders": c, "mainboard": m, "sideboard": s}
    cover = {"main": {"name": "Bolt"}, "tokens": [{"name": "Imp"}]}
    return json.dumps(cover | {key: _moxfield_board(cards) for key, cards in boards.items()})


def _moxfield_v3(c, m, s):
    boards = {
        key: {"count": 1, "cards": dict(enumerate(_moxfield_board(cards).values()))}
        for key, cards in {"commanders": c, "mainboard": m, "maybeboard": s}.items()
    }
    return json.dumps({"main": {"name": "Bolt"}, "boards": boards}, indent=1)


def _archidekt(c, m, s):
    categories = [{"name": "Boss", "isPremier": True}, {"name": "Later", "includedInDeck": False}]
    rows = [
        {"quantity": n, "categories": filed, "card": {"oracleCard": {"name": name}}}
        for cards, filed in ((c, ["Boss"]), (m, ["Tokens", "Later"]), (s, ["Later", "Ramp"]))
        for name, n in cards.items()
    ]
    return json.dumps({"categories": categories, "cards": rows})


def mtgjson_deck(c, m, s):
    boards = {
        key: [{"name": name, "count": n, "foreignData": [{"name": "X"}]} for name, n in b.items()]
        for key, b in {"commander": c, "mainBoard": m, "sideBoard": s}.items()
    }
    product = {"code": "ABC", "name": "Pit Fight", "releaseDate": "2024-02-03"}
    return json.dumps({"meta": {}, "data": product | boards})


STYLES = {
    "arena": _headed("About\nName Pit\n\nCommander", "Deck", "Sideboard", "{n} {name} (AB1) 12"),
    "mtgo": lambda c, m, _: f"{_lines(m)}\n{_lines(c)}\n\n",
    "moxfield for mtgo": lambda c, m, s: f"{_lines(m)}\nSIDEBOARD:\n{_lines(s)}\n{_lines(c)}",
    "moxfield": _headed(
        "COMMANDER:", "", "SIDEBOARD:", "{n} {name} (PLST) ZEN-8 *F* #!A b #Tokens"
    ),
    "archidekt": _marked(
        "{n}x {name} (abc) 1 [Commander{{top}}]",
        "{n}x {name} (abc) 9★ *F* [Tokens,(New) Maybe{{noDeck}}] ^Don't Have,#f47373^",
        "{n}x {name} (abc) 3 [(New) Maybe{{noDeck}}{{noPrice}},Ramp]",
    ),
    "tappedout": _marked("{n}x {name} (C16) *F* *CMDR*", "{n}x {name} (000)", "SB: {n}x {name}"),
    "deckstats": _marked(
        "{n} [C20] {name} # !Commander", "{n} [C2#3] {name} #a", "SB:  {n} {name}"
    ),
    "manabox": _headed("// COMMANDER", "", "// MAYBEBOARD", "{n} {name} (LCC) 1 *F*"),
    "goldfish": _headed("Commander", "Deck", "Sideboard", "{n} {name} <A - b> [PRM-GPP] (F)"),
    "forge": _headed(
        "[metadata]\nName=Pit\n[Commander]", "[Main]", "[Sideboard]", "{n} {name}|AB|1"
    ),
    "xmage": lambda c, m, _: (
        f"NAME:Pit\n{_lines(m, '{n} [AB:1] {name}')}{_lines(c, 'SB: {n} [AB:2] {name}')}"
        "LAYOUT MAIN:(1,1)(NONE,false,50)|([AB:1])"
    ),
    "markdown": _headed("## Commander", "## Deck (99)", "## Maybeboard", "- {n}× [[{name}]]"),
    "count last": _headed("Commander:", "Main deck:", "Sideboard:", "{name} x{n}"),
    "mtgo csv": _table(
        ["Card Name", "Quantity", "Collector #", "Sideboarded", "Annotation"],
        lambda z, name, n: [name, n, "2/30", "No" if z == "m" else "Yes", 16777728 * (z == "c")],
    ),
    **{
        f"tappedout csv {delimiter!r}": _table(
            ["Board", "Qty", "Name", "Commander", "Proxy"],
            lambda z, name, n: ["side" if z == "s" else "main", n, name, z == "c" or "", True],
            delimiter,
        )
        for delimiter in ",;\t"
    },
    "mtgo dek": _mtgo_dek,
    "cockatrice": _cockatrice,
    "moxfield v2": _moxfield_v2,
    "moxfield v3": _moxfield_v3,
    "archidekt json": _archidekt,
    "mtgjson": mtgjson_deck,
}
