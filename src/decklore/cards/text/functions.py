"""What a card is played for, in terms that survive rewording, such as "drains on a death"."""

import polars as pl

from decklore.cards.text.normalise import ascii_pattern

# In these patterns `…` stays within a sentence, `ONE` is a target and `MANY` is all of a kind.
_SHORTHAND = {
    "…": r"[^.]*",
    "ONE": r"target ([\w/-]+,? ){0,4}?",
    "MANY": r"(all|each) ([\w/-]+,? ){0,4}?",
    "THREAT": r"(creature|artifact|enchantment|planeswalker|permanent)",
    "LAND": r"(land|forest|plains|island|swamp|mountain)",
    "YOURS": r"(creatures?|permanents?|\w+s) you control",
    "IS_NO_CARD": r"s?([.,]|$| [^c]| c[^a])",
}

_EFFECTS = {
    "counters a spell": r"counter (ONE|that |all …)spell|exile …target spells?|return target spell",
    "counters an ability": r"counter …abilit",
    "redirects a spell": r"change (the|a) target|new targets for target",
    "copies a spell": r"copy (ONEspell|that spell|it\b|the next)",
    "kills a creature": r"(destroy|exile) …ONE(creature|nonland permanent|permanent)IS_NO_CARD"
    r"|target creature… gets? [+-]\w+/-[1-9x]",
    "removes an artifact": r"(destroy|exile) …(ONE|MANY)artifactIS_NO_CARD",
    "removes an enchantment": r"(destroy|exile) …(ONE|MANY)enchantmentIS_NO_CARD",
    "removes any permanent": r"(destroy|exile) …ONEpermanentIS_NO_CARD|owner of ONEpermanent",
    "destroys a land": r"(destroy|exile) …ONElandIS_NO_CARD",
    "destroys many lands": r"(destroy|exile|sacrifices?) MANYlands|lands don't untap",
    "kills many creatures": r"(destroy|exile|sacrifices) MANY(creature|permanent)IS_NO_CARD"
    r"|sacrifices the rest"
    r"|damage …to each ([\w/-]+ ){0,2}creature|(MANYcreature|creatures)… gets? [+-]\w+/-[1-9x]"
    r"|-1/-1 counters? on each",
    "bounces one": r"(return|put) …ONETHREATIS_NO_CARD…owners?'s?'? (hand|librar)",
    "bounces many": r"returns? (MANY|x target …)THREATIS_NO_CARD…(owners?'s?'?|their) hand",
    "burns": r"damage …(to|among) (any (other )?target|…ONE(creature|planeswalker))|damage divided",
    "fights": r"\bfights?\b|deals damage equal to its power to …target",
    "forces a sacrifice": r"(opponent|player)…sacrifices (an?|two|x|that many) ",
    "neutralises": r"loses? all (other )?(card types and )?abilities|can't attack(,| or) block",
    "steals": r"gain control of|exchange control|you control enchanted",
    "taps": r"(^|[^n])tap (up to \w+ |x )?(ONE|MANY)THREAT|stun counter",
    "untaps": r"untap (up to \w+ |another |x |two )?(target|all|each|enchanted|equipped|lands)",
    "goads": r"\bgoad|attacks? (each combat|this turn) if able",
    "drains": r"(opponent|player|controller) loses …life|they lose …life"
    r"|damage …to (each opponent|(target|that|each) (player|opponent))",
    "gains life": r"you (may )?gain …life",
    "makes others discard": r"(opponent|player)s?… discards",
    "wheels": r"(discards?|shuffles?) (their|your) hand…draws?|discards? all the cards in",
    "draws one": r"\bdraws? (a|an additional) card([^ ]|$| [^f])|investigate|the monarch",
    "draws several": r"\bdraws? ((two|three|four|five|six|seven|x|that many) \w* ?cards|cards equal"
    r"|a card for each)",
    "loots": r"draw…then discard|discard…(then|if you do,) draw|connive",
    "digs": r"(look at|reveal) the top [^:]*into your hand",
    "sorts the library": r"\b(scry|surveil)\b|back in any order|from your hand on top",
    "plays from exile": r"exile the top …of your library[^:]*may (play|cast)",
    "plays from the top": r"(play|cast) …(from the top|the top card) of your library",
    "casts for free": r"without paying (its|their) mana cost|cascade|discover"
    r"|rather than pay",
    "tutors any card": r"search your library for (a|up to \w+|two|three) cards?\b",
    "tutors a creature": r"search your library …for …(creature|legendary)",
    "tutors an artifact": r"search your library …for …(artifact|equipment)",
    "tutors an enchantment": r"search your library …for …(enchantment|aura)",
    "tutors a spell": r"search your library …for …(instant|sorcery)",
    "finds a land": r"search(es)? your library for …LAND",
    "puts out a land": r"(search your library for|put|return) …LAND cards?[^:]*to the battlefield"
    r"|additional lands?",
    "adds mana": r"\badds? (\{|\w+ mana|an amount|an additional|that much|mana|\w+ \{)",
    "adds several mana": r"\badds? (\{.\}\{|(two|three|four|six|ten) )",
    "adds mana by a count": r"\badds? (x |an amount|that much|…for each)|for each…add ",
    "adds any colour": r"mana (of any|in any comb|of the chosen)",
    "adds mana by creatures": r"\badds? …(for each|number of|power of|among) …creature",
    "doubles mana": r"adds? (an additional|one mana of any type that…produced)"
    r"|(twice|three times) as much",
    "makes treasure": r"create…(treasure|gold|powerstone) token",
    "makes spells cheaper": r"spells?…costs? …less",
    "makes abilities cheaper": r"abilities…costs? …less",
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
    "mills others": r"\bmills\b",
    "flickers": r"exile …(then |\. )return (it|that card|them|those cards|the exiled)…battlefield",
    "copies a permanent": r"tokens? that('s| are) (a )?cop|(as|becomes?) a copy|populate",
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
    "pumps many": r"YOURS… get \+",
    "protects one": r"(target|equipped|enchanted) …(gains?|has) …(hexproof|shroud|indestructible"
    r"|protection)|regenerate target|target…phases out",
    "protects many": r"YOURS…((gain|have) …(hexproof|shroud|indestructible|protection)|phase out)",
    "prevents damage": r"prevent …damage|life total can't change",
    "gives evasion": r"(creature|YOURS)…(can't be blocked"
    r"|(gains?|has|have) …(flying|trample|menace))",
    "is unblockable": r"^~ …can't be blocked\.",
    "gives haste": r"(gains?|has|have) …haste",
    "gives flash": r"spells…as though they had flash",
    "makes uncounterable": r"spells?…can't be countered",
    "adds a turn": r"extra turn",
    "adds a combat": r"additional combat",
    "wins": r"win the game|loses the game",
    "lifts the hand limit": r"no maximum hand size",
    "changes land types": r"lands? (you control )?(is|are) …(LAND|land type)",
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
"""Effects that are different means to one end."""
_FAMILY_OF = {effect: family for family, effects in _FAMILIES.items() for effect in effects}

_TRIGGERS = {
    "its arrival": r"^when(ever)? ~ enters",
    "a creature's arrival": r"(another|a|one or more) …(creature|token)…enters?",
    "a land's arrival": r"land…enters|play a land",
    "its death": r"^when ~ (dies|leaves|is put)",
    "a death": r"^whenever …(dies?\b|sacrifices?|put into a graveyard from the battlefield)",
    "an attack": r"attack",
    "combat damage": r"deals? (combat )?damage to",
    "one's own spell": r"you cast (a|an|your|or)",
    "an opponent's spell": r"(opponent|player) casts",
    "one's own draw": r"you draw",
    "an opponent's draw": r"(opponent|player) draws",
    "life gained": r"you gain life",
    "a discard": r"discard|cycle",
    "each turn": r"^at the beginning",
}
_SACRIFICE = r"sacrifice (a|an|another|two|three|x) "


def card_jobs(abilities: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """From `card_abilities`, rows of `card_id, job`: what cards do, and then how and when."""
    rows = abilities.with_row_index("ability")
    effects = _matches(rows, "effect", _EFFECTS)
    families = effects.with_columns(pl.col("job").replace_strict(_FAMILY_OF, default=None))
    causes = pl.concat(
        [_matches(rows, "trigger", _TRIGGERS), _matches(rows, "cost", {"a sacrifice": _SACRIFICE})]
    )
    uses = causes.filter("repeats").with_columns(job=pl.format("uses {}", "job"))
    often = pl.when("repeats").then(pl.lit("again and again")).otherwise(pl.lit("once"))
    both = effects.join(
        causes.select("ability", cause="job"), on="ability", maintain_order="left_right"
    )
    manners = (
        effects.select("card_id", job=pl.format("{} {}", "job", often)),
        both.select("card_id", job=pl.format("{} on {}", "job", "cause")),
    )
    jobs = pl.concat([effects, families, uses]).select("card_id", "job").drop_nulls()
    return jobs, pl.concat(manners)


def _matches(rows: pl.DataFrame, column: str, patterns: dict[str, str]) -> pl.DataFrame:
    rows = rows.select("ability", "card_id", "repeats", text=column).filter(pl.col("text") != "")
    return pl.concat(
        rows.filter(pl.col("text").str.contains(_expanded(pattern))).with_columns(job=pl.lit(job))
        for job, pattern in patterns.items()
    )


def _expanded(pattern: str) -> str:
    for short, long in _SHORTHAND.items():
        pattern = pattern.replace(short, long)
    return ascii_pattern(pattern)
