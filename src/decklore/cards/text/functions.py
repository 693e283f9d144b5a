"""Labels each card with its functions: what it is played for, such as "drains on a death"."""

import polars as pl

from decklore.cards.text import patterns as p
from decklore.cards.text.bracket_effects import MAY_DENY_LANDS, is_land_denial
from decklore.cards.text.patterns import EVERY, LAND, TARGET, THREAT, any_of, polars_pattern

_ONE_OR_ALL = any_of(TARGET, EVERY)
_YOURS = r"(creatures?|permanents?|\w+s) you control"

_EFFECTS = {
    "counters a spell": f"counter ({TARGET}|that |all …)spell|(exile …|return )target spell",
    "counters an ability": r"counter …abilit",
    "redirects a spell": r"change (the|a) target|new targets for target",
    "copies a spell": p.COPIES_SPELL,
    "kills a creature": any_of(p.destroys(TARGET, "(creature|permanent)"), p.SHRINKS_ONE),
    "removes an artifact": p.destroys(_ONE_OR_ALL, "artifact"),
    "removes an enchantment": p.destroys(_ONE_OR_ALL, "enchantment"),
    "removes any permanent": any_of(p.destroys(TARGET, "permanent"), "owner of target …permanent"),
    "destroys a land": p.destroys(TARGET, "land"),
    "kills many creatures": any_of(
        p.destroys(EVERY, "(creature|permanent)"),
        f"damage …{p.TO_EACH_CREATURE}",
        p.SHRINKS_MANY,
        p.FORCES_MASS_SACRIFICE,
    ),
    "bounces one": any_of(p.bounces(TARGET), p.TUCKS),
    "bounces many": p.bounces(any_of(EVERY, "x target …")),
    "burns": p.BURNS,
    "fights": p.FIGHTS,
    "forces a sacrifice": p.FORCES_SACRIFICE,
    "neutralises": any_of(p.LOSES_ABILITIES, p.PACIFIES),
    "steals": r"gain control of|exchange control|you control enchanted",
    "taps": f"(^|[^n])tap {_ONE_OR_ALL}{THREAT}|stun counter",
    "untaps": p.UNTAPS,
    "goads": r"\bgoad|attacks? (each combat|this turn) if able",
    "drains": f"{p.DRAINS_LIFE}|damage …to (each opponent|(target|that|each) (player|opponent))",
    "gains life": p.GAINS_LIFE,
    "makes others discard": r"(opponent|player)s?… discards",
    "wheels": r"(discards?|shuffles?) (their|your) hand…draws?|discards? all the cards in",
    "draws one": f"{p.DRAWS_ONE}|investigate|the monarch",
    "draws several": p.DRAWS_SEVERAL,
    "loots": r"draw…then discard|discard…(then|if you do,) draw|connive",
    "digs": r"(look at|reveal) the top [^:]*into your hand",
    "sorts the library": r"\b(scry|surveil)\b|back in any order|from your hand on top",
    "plays from exile": p.PLAYS_FROM_EXILE,
    "plays from the top": r"(play|cast) …(from the top|the top card) of your library",
    "casts for free": r"without paying (its|their) mana cost|cascade|discover"
    r"|rather than pay",
    "tutors any card": r"search your library for (a|up to \w+|two|three) cards?\b",
    "tutors a creature": r"search your library …for …(creature|legendary)",
    "tutors an artifact": r"search your library …for …(artifact|equipment)",
    "tutors an enchantment": r"search your library …for …(enchantment|aura)",
    "tutors a spell": r"search your library …for …(instant|sorcery)",
    "finds a land": f"search(es)? your library for …{LAND}",
    "puts out a land": any_of(p.PUTS_OUT_LAND, p.PLAYS_EXTRA_LANDS),
    "adds mana": p.ADDS_MANA,
    "adds several mana": p.ADDS_SEVERAL_MANA,
    "adds mana by a count": p.ADDS_MANA_BY_COUNT,
    "adds any colour": rf"\badds? …{p.MANA_OF_ANY_COLOUR}",
    "adds mana by creatures": r"\badds? …(for each|number of|power of|among) …creature",
    "doubles mana": r"adds? (an additional|one mana of any type that…produced)"
    f"|{p.MULTIPLIES_MANA}",
    "makes treasure": p.MAKES_TREASURE,
    "makes spells cheaper": r"spells?…costs? …less",
    "makes abilities cheaper": p.CHEAPENS_ABILITIES,
    "taxes spells": r"spells?…costs? …more",
    "asks a toll": r"unless (that player|they) pays?|player may pay",
    "slows permanents": r"opponents control enter…tapped|don't untap during their",
    "stops spells": r"can't cast|can cast spells only|can't be activated|can't (search|draw)"
    r"|opponent would (search|draw)",
    "taxes attacks": r"can't attack you|can attack you",
    "cheats into play": r"put …(creature|permanent|artifact) cards?…(hand|among them)…battlefield",
    "reanimates": r"(return|put)s? …(creature|permanent|artifact) cards?…graveyard…battlefield"
    r"|return enchanted creature card|cards? in …graveyard[^:]*return …to the battlefield",
    "saves from death": r"return (it|that card|that creature|~) to the battlefield|undying|persist",
    "returns to hand": r"(return|put) …cards?…from (your|a) graveyard (to your hand|on top)",
    "plays from the graveyard": r"(cast|play) …from (your|a) graveyard"
    r"|(gains?|has) (flashback|escape)",
    "exiles a graveyard": r"exiles? …(player's|opponent's|a|all|their) graveyard"
    r"|(a|opponent's) graveyard from anywhere, (instead )?exile",
    "mills oneself": r"(^|[^s] )mill |into your graveyard",
    "mills others": p.MILLS_OTHERS,
    "flickers": p.FLICKERS,
    "copies a permanent": f"{p.COPIES_PERMANENT}|becomes? a copy",
    "makes a creature": r"create (a|an) …creature token|amass|manifest",
    "makes creatures": r"create (two|three|four|five|x|that many|a number of) …creature tokens"
    r"|create …creature token…for each",
    "doubles tokens": r"(twice|three times) that many…tokens|those tokens plus",
    "doubles counters": r"(twice that many|that many plus one|double the number of) …counter",
    "doubles damage": r"(double|triple|twice) that (much )?damage|that much damage plus",
    "doubles triggers": r"triggers an additional time"
    r"|copy (target (activated|triggered)|that ability)",
    "puts a counter": r"put …\+1/\+1 counters? on (~|it|that|…target)",
    "puts counters on many": r"\+1/\+1 counters? on each",
    "proliferates": r"proliferate",
    "pumps one": r"(target|equipped|enchanted) creature… gets \+",
    "pumps many": rf"{_YOURS}… get \+",
    "protects one": r"(target|equipped|enchanted) …(gains?|has) …(hexproof|shroud|indestructible"
    r"|protection)|regenerate target|target…phases out",
    "protects many": f"{_YOURS}…((gain|have) …(hexproof|shroud|indestructible|protection)"
    "|phase out)",
    "prevents damage": r"prevent …damage|life total can't change",
    "gives evasion": f"(creature|{_YOURS})…(can't be blocked"
    r"|(gains?|has|have) …(flying|trample|menace))",
    "is unblockable": r"^~ …can't be blocked\.",
    "gives haste": r"(gains?|has|have) …haste",
    "gives flash": r"spells…as though they had flash",
    "makes uncounterable": r"spells?…can't be countered",
    "adds a turn": p.TAKES_EXTRA_TURN,
    "adds a combat": p.ADDS_COMBAT,
    "wins": r"win the game|loses the game",
    "lifts the hand limit": r"no maximum hand size",
    "changes land types": f"lands? (you control )?(is|are) …{LAND}",
    "becomes a creature": r"~ becomes a…creature",
}

_FAMILIES = {
    "answers one threat": (
        "kills a creature", "removes any permanent", "bounces one", "burns", "fights",
        "neutralises", "forces a sacrifice",
    ),
    "clears the board": ("kills many creatures", "bounces many"),
    "answers a spell": ("counters a spell", "redirects a spell"),
    "gains cards": ("draws one", "draws several", "digs", "plays from exile", "wheels"),
    "tutors": (
        "tutors any card", "tutors a creature", "tutors an artifact", "tutors an enchantment",
        "tutors a spell",
    ),
    "ramps": ("adds mana", "puts out a land", "makes treasure"),
    "adds much mana": ("adds several mana", "adds mana by a count", "doubles mana"),
    "recurs": ("reanimates", "returns to hand", "plays from the graveyard", "saves from death"),
    "makes bodies": ("makes a creature", "makes creatures"),
    "protects": ("protects one", "protects many", "prevents damage"),
    "hinders": ("taxes spells", "stops spells", "slows permanents"),
}  # fmt: skip
"""Each family groups effects that are different means to one end."""
_FAMILY_OF = {effect: family for family, effects in _FAMILIES.items() for effect in effects}

_TRIGGERS = {
    "its arrival": r"^when(ever)? ~ enters",
    "a creature's arrival": p.CREATURE_ENTERS,
    "a land's arrival": p.LAND_ENTERS,
    "its death": r"^when ~ (dies|leaves|is put)",
    "a death": r"^whenever …(dies?\b|sacrifices?|put into a graveyard from the battlefield)",
    "an attack": r"attack",
    "combat damage": r"deals? (combat )?damage to",
    "one's own spell": r"you cast (a|an|your|or)",
    "an opponent's spell": r"(opponent|player) casts",
    "one's own draw": r"you draw",
    "an opponent's draw": r"(opponent|player) draws",
    "life gained": p.YOU_GAIN_LIFE,
    "a discard": r"discard|cycle",
    "each turn": r"^at the beginning",
}
_COSTS = {"a sacrifice": p.SACRIFICES_ANOTHER}


def card_functions(abilities: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Label the rows of `card_abilities`, and return two frames of `card_id, function`.

    The first says what each card does, such as "drains". The second adds how often and when, such
    as "drains once" and "drains on a death".
    """
    rows = abilities.with_row_index("ability")
    effects = pl.concat([_matches(rows, "effect", _EFFECTS), _land_denial(rows)])
    families = effects.with_columns(pl.col("function").replace_strict(_FAMILY_OF, default=None))
    causes = pl.concat([_matches(rows, "trigger", _TRIGGERS), _matches(rows, "cost", _COSTS)])
    uses = causes.filter("repeats").with_columns(function=pl.format("uses {}", "function"))
    often = pl.when("repeats").then(pl.lit("again and again")).otherwise(pl.lit("once"))
    caused = effects.join(
        causes.select("ability", cause="function"), on="ability", maintain_order="left_right"
    )
    timings = (
        effects.select("card_id", function=pl.format("{} {}", "function", often)),
        caused.select("card_id", function=pl.format("{} on {}", "function", "cause")),
    )
    functions = pl.concat([effects, families, uses]).select("card_id", "function").drop_nulls()
    return functions, pl.concat(timings)


def _matches(rows: pl.DataFrame, column: str, patterns: dict[str, str]) -> pl.DataFrame:
    rows = rows.filter(pl.col(column) != "")
    return pl.concat(
        _labelled(rows, rows[column].str.contains(polars_pattern(pattern)), function)
        for function, pattern in patterns.items()
    )


def _land_denial(rows: pl.DataFrame) -> pl.DataFrame:
    """Label the abilities that the brackets count as land denial, which polars cannot match."""
    rows = rows.filter(pl.col("text").str.contains(MAY_DENY_LANDS))
    denies = pl.Series([is_land_denial(text) for text in rows["text"]], dtype=pl.Boolean)
    return _labelled(rows, denies, "denies lands")


def _labelled(rows: pl.DataFrame, matches: pl.Series, function: str) -> pl.DataFrame:
    chosen = rows.select("ability", "card_id", "repeats").filter(matches)
    return chosen.with_columns(function=pl.lit(function))
