"""The patterns for facts that more than one module reads from normalised rules text.

A fact has one pattern, so that roles, functions, mechanics, brackets and mana cannot disagree about
it. Both Python and polars run these patterns, so they use no lookaround. In any pattern, `…` stands
for any words within one sentence. Each constant is one group, and can be part of a longer pattern.
"""

import re

NUMBER_WORDS = {
    "a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7,
    "eight": 8, "nine": 9, "ten": 10,
}  # fmt: skip


def any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def python_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(_with_gaps(pattern))


def polars_pattern(pattern: str) -> str:
    """Prepare a pattern for polars, which matches ASCII words many times faster than Unicode."""
    return _with_gaps(pattern).replace(r"\w", "[a-z0-9]").replace(r"\b", r"(?-u:\b)")


def _with_gaps(pattern: str) -> str:
    return pattern.replace("…", r"[^.\n]*")


# Noun phrases.
QUALITIES = r"(?:[\w/-]+,? ){0,4}?"
_HOW_MANY = r"(?:each of |~ and )?(?:up to |any number of |one or )?(?:that many |\w+ )?(?:other )?"
TARGET = f"(?:{_HOW_MANY}target {QUALITIES})"
EVERY = rf"(?:(?:all|each) {QUALITIES})"
THREAT = "(?:creature|artifact|enchantment|planeswalker|permanent)"
LAND = "(?:land|forest|plains|island|swamp|mountain)"
QUOTED_ABILITY = '(?:"[^"]*")'
_NOT_A_CARD = r's?(?:[.,"\n]|$| [^c]| c[^a])'
"""This follows a type, and rules out "creature card", which is not on the battlefield."""

# Mana and lands.
ADDS_MANA = r"(?:\badds? [\w ~'-]*?(?:\{|mana(?:[^ ]|$| [^v])))"
"""This leaves out adding a "mana value" to a die roll."""
ADDS_SEVERAL_MANA = r"(?:\badds? (?:\{.\}\{|(?:two|three|four|five|six|seven|eight|ten) ))"
ADDS_MANA_BY_COUNT = r"(?:\badds? (?:x |an amount|that much|…for each)|for each…\badd )"
MANA_OF_ANY_COLOUR = "(?:mana (?:of |in any combination of [^{]|in [^a]))"
MULTIPLIES_MANA = "(?:(?:twice|three times) as much)"
MAKES_TREASURE = r"(?:(?:\bcreate|target player creates) …(?:treasure|gold|powerstone) token)"
CHEAPENS_ABILITIES = "(?:abilities…costs? …less)"
ENTERS_TAPPED = r"(?:(?:~|\bit) enters (?:the battlefield )?tapped)"
PLAYS_EXTRA_LANDS = r"(?:play (?:an|two|x|up to \w+) additional lands?)"
PUTS_OUT_LAND = any_of(
    "(?:search your|(?:each|target) player… search(?:es)? their) library for "
    rf"…\b{LAND}…(?:\. …)?onto the battlefield",
    rf"(?:put|return) …\b{LAND} cards?… (?:on)?to the battlefield",
)


# Removal.
def destroys(which: str, kind: str) -> str:
    """Match destroying or exiling permanents of a kind. `which` is `TARGET`, `EVERY` or both."""
    return f"(?:(?:destroy|exile) {_objects(which, kind)})"


def bounces(which: str) -> str:
    """Match returning permanents to a hand or library. `which` is `TARGET` or `EVERY`."""
    return (
        f"(?:(?:returns?|put) {_objects(which, THREAT)}…(?:owner's|owners'|their) (?:hand|librar))"
    )


def _objects(which: str, kind: str) -> str:
    """Match a verb's objects up to one of this kind, as in "target land and target creature"."""
    return f"(?:{which}…(?: and| or| and/or|,) )?{which}{kind}{_NOT_A_CARD}"


_SHRINKS = r"gets? [+-]\w+/-[1-9x]"
TUCKS = f"(?:owner of {TARGET}{THREAT}… (?:shuffles|puts) it)"
BURNS = any_of(
    f"damage …(?:to|among) (?:any (?:other )?target|{TARGET}(?:creature|planeswalker))",
    "damage divided",
)
FIGHTS = r"(?:\bfights?\b|deals? damage equal to its power to …target …creature)"
SHRINKS_ONE = f"(?:target {QUALITIES}creature… {_SHRINKS}|-1/-1 counters? on {TARGET}creature)"
SHRINKS_MANY = any_of(
    f"{EVERY}creatures?… {_SHRINKS}",
    f"creatures (?:(?:your opponents|you don't|target \\w+) controls? )?{_SHRINKS}",
    f"creatures (?:that|with|of)… {_SHRINKS}",
    f"-1/-1 counters? on each {QUALITIES}creature",
)
# The first word after "each" has three letters or more, which rules out "each of two targets".
TO_EACH_CREATURE = r"(?:to each (?:[\w/-]{3,},? (?:[\w/-]+,? ){0,3})?creature)"
FORCES_SACRIFICE = f"(?:(?:opponent|player)… sacrifices (?:an?|two|that many) {QUALITIES}{THREAT})"
FORCES_MASS_SACRIFICE = any_of(
    f"each (?:player|opponent)… sacrifices (?:all {QUALITIES}{THREAT}|the rest)",
    "each player… sacrifices (?:x|three|four|six|thirteen) creatures",
)
PACIFIES = f"(?:enchanted {THREAT} (?:can't attack(?:,| or) block|doesn't untap))"
LOSES_ABILITIES = "(?:loses? all (?:other )?(?:card types|abilities))"

# Cards.
DRAWS_ONE = r"(?:\bdraws? (?:a|an additional) card(?:[^ ]|$| [^f]))"
DRAWS_SEVERAL = any_of(
    r"\bdraws? (?:two|three|four|five|six|seven|x|that many) \w* ?cards",
    r"\bdraws? (?:cards equal|a card for each)",
)
PLAYS_FROM_EXILE = r"(?:exile the top …of your library[^:\n]*may (?:play|cast))"
MILLS_OTHERS = r"(?:\bmills\b)"

# Other effects.
OVERLOAD = r"(?:(?:^|\n)overload )"
# The first group rules out "would take", which begins an ability that stops extra turns.
TAKES_EXTRA_TURN = r"(?:(?:^|[^ ]|[^d] |[^l]d )\btakes? \w+ extra turn)"
ADDS_COMBAT = "(?:additional combat)"
FLICKERS = r"(?:exile …(?:then |\. )return (?:it|them|that card|those|the exiled)…battlefield)"
COPIES_PERMANENT = "(?:tokens? that(?:'s| are) (?:a )?cop|as a copy|populate)"
COPIES_SPELL = rf"(?:copy (?:{TARGET}spell|that spell|it\b|the next|~))"
UNTAPS = f"(?:untap (?:{TARGET}|{_HOW_MANY}(?:all|each|enchanted|equipped|lands)))"
GAINS_LIFE = "(?:you (?:may )?gain …life)"
DRAINS_LIFE = "(?:(?:opponent|player|controller) loses …life|they lose …life)"
SACRIFICES_ANOTHER = "(?:sacrifice (?:a|an|another|two|three|x) )"

# Events that trigger abilities.
CREATURE_ENTERS = r"(?:(?:another|a|one or more) [^,\n]*(?:creature|token)[^,\n]* enters?)"
LAND_ENTERS = rf"(?:\b{LAND}s?\b[^,.\n]* enters?|play a land)"
YOU_GAIN_LIFE = "(?:you gain life)"
