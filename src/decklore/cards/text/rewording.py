"""Rewrites rules text into the plainer wordings that mean the same in a game without an opponent.

This keeps the patterns that read abilities and effects few.
"""

import re

from decklore.cards.card import Card
from decklore.cards.text.effects import NUMBER, TALLY
from decklore.colours import COLOUR_NAMES

_ONE_MORE = f"put a {TALLY} counter on ~"
_REWORDINGS = tuple(
    (re.compile(pattern, re.MULTILINE), plain)
    for pattern, plain in (
        # Who and what an ability is about.
        (r"\bhistoric\b", "artifact, legendary, or saga"),
        (r"choose a creature type\. (.*) of that type", r"\1 of the chosen type"),
        (r"(\w+) you control of the chosen type", r"\1 of the chosen type you control"),
        (
            r"(creatures?) you control with (flying|haste|deathtouch|trample)\b",
            r"\2 \1 you control",
        ),
        (r"you and target opponent each draw", "draw"),
        (r"target player searches their library(.*?), puts", r"search your library\1, put"),
        # Triggers.
        (
            r'^(equipped|enchanted) creature [^"\n]*"whenever ~ (.*)"$',
            r"whenever \1 creature \2",
        ),
        (
            r"^((?:when ~ enters,|i —) create an? [^\"\n]*token) with "
            r'"whenever this token attacks, (.*)"$',
            r"\1.\nat the beginning of combat on your turn, \2",
        ),
        (r"^when ~ enters and (at the beginning of your upkeep)(, .*)", r"when ~ enters\2\n\1\2"),
        # A creature is tapped when it attacks.
        (
            r"(whenever an? (?!land|artifact|permanent)\w+ you control) becomes tapped",
            r"\1 attacks",
        ),
        (r", if ~ is untapped,", ","),
        # Of two modes that last, the first is taken.
        (r"^as ~ enters, choose \w+ or \w+\. • \w+ — ([^•\n]*?) •.*", r"\1"),
        # A permanent that is given away is as good as gone.
        (r"(?:an opponent|the player to your \w+) gains control of ~\.", "exile ~."),
        # Amounts.
        (
            r"(you may sacrifice [^.]*creature)(?: you control)?(\. .*)that creature's",
            r"\1\2the sacrificed creature's",
        ),
        (r"(gain x life and )(draw x cards)", r"\2"),
        (r"\b(x (?:cards|treasure tokens)) and [^.,]*(, where x is)", r"\1\2"),
        # Life is always paid.
        (
            r"^as an additional cost to cast (.* spells), you may pay \d life\. those spells "
            r"(cost \S+ less to cast) if you paid life this way",
            r"\1 you cast \2",
        ),
        (r"(less to cast) and can't be countered", r"\1"),
    )
)
_USED_COUNTER = re.compile(
    rf"(?:for each|number of|remove {NUMBER}) (\S+) counters? (?:on|from) ~(?=[.,:]| and)"
)


def reworded(card: Card, text: str) -> str:
    """Return the text in the wordings that `read_play` knows."""
    # "Loran of the Third Path" calls itself "Loran".
    if "Legendary" in card.supertypes and (short := re.match(r"(\w+) (?:of|the) ", card.name)):
        text = re.sub(rf"\b{short[1].lower()}\b", "~", text)
    if "when ~ enters, you become the monarch" in text:
        text = re.sub(r" while you're the monarch|, if you're the monarch(?=,)", "", text)
    for pattern, plain in _REWORDINGS:
        text = pattern.sub(plain, text)
    return text


def with_tally(text: str) -> str | None:
    """Rename what a permanent saves up for its own use as `TALLY` counters, if there is any.

    That is one kind of counter, or else the Clues or the Food that it makes.
    """
    if re.search(r"enters with x charge counters|multikicker", text):
        return None
    if used := _USED_COUNTER.search(text):
        text = text.replace(f"{used[1]} counter", f"{TALLY} counter")
    elif "investigate." in text:
        text = text.replace("investigate.", f"{_ONE_MORE}.")
        return f"{text}\n{{2}}, remove a {TALLY} counter from ~: draw a card."
    elif "sacrifice a food:" in text:
        text = text.replace("sacrifice a food:", f"remove a {TALLY} counter from ~:")
        return text.replace("create a food token", _ONE_MORE)
    else:
        return None
    text = re.sub(
        r"~ enters with (\w+ \w+ counters?) on it\.", r"when ~ enters, put \1 on ~.", text
    )
    text = re.sub(r"(whenever ~ [^,]*, put \w+ \w+ counters? on) it\b", r"\1 ~", text)
    by_colour = (
        f"whenever you cast a {name} spell, {_ONE_MORE}." for name in COLOUR_NAMES.values()
    )
    return text.replace("from ~ and sacrifice it", "from ~, sacrifice ~").replace(
        f"whenever you cast a spell, {_ONE_MORE} for each of that spell's colors.",
        "\n".join(by_colour),
    )
