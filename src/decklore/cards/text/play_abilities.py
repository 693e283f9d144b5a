"""Reads one line of rules text as a triggered, activated, loyalty or spell ability."""

import re
from collections.abc import Iterator

from decklore.cards.card import Card, fixed_part
from decklore.cards.mana.costs import parse_cost
from decklore.cards.mana.lands import Condition
from decklore.cards.text.effects import (
    EVERY,
    KIND,
    NUMBER,
    SELF,
    TALLY,
    AddCounters,
    AddMana,
    Draw,
    Effect,
    MakeTokens,
    Move,
    Untap,
    Zone,
    number,
    read_condition,
    read_effects,
)
from decklore.cards.text.play import Ability, Event, Play, Source, is_ramp

_MOST_LOYALTY_SPENT = 3
_CHAPTERS = ("i", "ii", "iii", "iv", "v", "vi")
MANA_COST = r"(?:\{[^}tqex]+\})+"
LABEL = re.compile(r"^(?![ivx, ]+ — )[a-z0-9' !-]+ — ")
_NEEDS_TARGET = re.compile(
    r"(?<!up to one )(?<!new )\btarget (?!player|opponent|(?:land|permanent) card)"
)
_TRIGGER = re.compile(
    r"((?:when|whenever|at the beginning of) .*?), (?!(?:\w+, )*(?:or|and) )(?:if ([^,]*), )?(.*)"
)
_ATTACKS = r"(?:attacks?|deals? (?:combat )?damage to (?:a player|an opponent|one or more players))"
_DIE = re.compile(
    r"roll a d(\d+)\. (?:you )?(create|draw) (?:a number of )?(treasure tokens|cards) equal to "
    r"the result"
)
_UNTAP = re.compile(
    rf"(?:^|, then | and you )untap (?:up to |another )?(?P<count>{NUMBER} |all )?(?:target )?"
    r"(?P<kind>land|permanent|artifact)s?(?: you control)?\."
)
_TAKES_FROM_THE_TOP = re.compile(
    rf"mill ({NUMBER}) cards?(?=\. (?:if|you may put))"
    rf"|exile the top ({NUMBER}) cards of your library"
)
_RESTRICTION = re.compile(
    r"spend this mana only (?:to cast (.*?)(?:,? and that|,? or (?:to )?activate|\.))?"
)
_FREE_COST = re.compile(r"\{t\}|pay \d life|mill a card")
_CARD_COSTS: tuple[tuple[str, Zone], ...] = (
    (r"(?:sacrifice|exile) (?P<kind>~)", "battlefield"),
    (rf"(?:sacrifice|exile) (?:an?|another) (?P<kind>{KIND})(?: you control)?", "battlefield"),
    (r"return (?P<kind>~) to its owner's hand", "battlefield"),
    (r"discard your (?P<kind>hand)", "hand"),
    (rf"discard an? (?P<kind>(?:{KIND} )?card)", "hand"),
    (rf"exile (?:an? )?(?P<kind>~|{KIND} card) from your hand", "hand"),
    (r"exile target (?P<kind>land) card from a graveyard", "graveyard"),
)


def card_cost(cost: str) -> Move | None:
    for pattern, zone in _CARD_COSTS:
        if found := re.fullmatch(pattern, cost):
            to: Zone = "exile" if cost.startswith("exile") else "graveyard"
            if found["kind"] == "hand":
                return Move(zone, "card", to, EVERY)
            return Move(zone, found["kind"], "hand" if cost.startswith("return") else to)
    return None


def read_ability(card: Card, line: str, text: str, play: Play) -> None:
    if found := re.match(r"([iv, ]+) — (.*)", line):
        effects = ability_effects(LABEL.sub("", found[2]))
        for chapter in map(_CHAPTERS.index, found[1].split(", ")) if effects else ():
            play.abilities.append(
                Ability("chapter" if chapter else "resolves", effects, chapter=chapter)
            )
    elif found := re.match(r"\[([+−]?)(\d+)\]: (.*)", line):
        _read_loyalty(int(found[2]) if found[1] == "−" else 0, found[3], play)
    elif found := _TRIGGER.fullmatch(line):
        _read_triggered(card, found, text, play)
    elif found := re.fullmatch(r'([^:".]*): (.*)', line):
        _read_activated(found[1], found[2], text, play)
    elif not card.is_permanent and not play.abilities and (effects := ability_effects(line)):
        if "•" in line or not _NEEDS_TARGET.search(text):
            play.abilities.append(Ability("resolves", effects))
    elif not card.is_permanent and play.abilities and "instead" not in line:
        first = play.abilities[0]
        play.abilities[0] = first._replace(effects=first.effects + ability_effects(line))


def _read_loyalty(spent: int, text: str, play: Play) -> None:
    """Keep one loyalty ability: the first that ramps, or else the first that is read."""
    effects = () if _RESTRICTION.search(text) else _untaps(text) or ability_effects(text)
    kept = [ability for ability in play.abilities if ability.is_loyalty]
    # Lands in the graveyard are too rare for their return to be worth the other ability.
    sure = [one for one in effects if not (isinstance(one, Move) and one.source == "graveyard")]
    is_better = any(map(is_ramp, sure)) and not Play(abilities=kept).ramps
    if not effects or spent > _MOST_LOYALTY_SPENT or (kept and not is_better):
        return
    uses = [Ability("resolves", effects)]
    if spent:
        later = range(1, _MOST_LOYALTY_SPENT // spent)
        uses += [Ability("chapter", effects, chapter=turn) for turn in later]
    else:
        uses.append(Ability("turn", effects))
    play.abilities = [ability for ability in play.abilities if not ability.is_loyalty]
    play.abilities += [ability._replace(is_loyalty=True) for ability in uses]


def _untaps(text: str, *, is_in_combat: bool = False) -> tuple[Effect, ...]:
    """Read an untapping. A spell's is not read, since it only gives back the spell's own cost."""
    found = _UNTAP.search(text)
    if not found or re.search(r"\bif\b", text[: found.start()]):
        return ()
    return (Untap(found["kind"], number((found["count"] or "one").strip()), is_in_combat),)


def ability_effects(text: str) -> tuple[Effect, ...]:
    """Read an effect or, if it has modes, the mode that ramps or else the first that is read."""
    text = re.sub(r"for each color among (.*?), add one mana of that color", _per_colour, text)
    text = re.sub(r"(for each [^,.]*), (create a treasure token)", r"\2 \1", text)
    text = _DIE.sub(lambda die: f"{die[2]} {int(die[1]) // 2} {die[3]}", text)
    if re.search(r"this way, create a treasure|mill .* from among them", text):
        text = _TAKES_FROM_THE_TOP.sub(r"reveal the top \1\2 cards of your library", text)
    if "•" not in text:
        effects = tuple(read_effects(text))
        if not any(isinstance(one, Draw) and one.to == "revealed" for one in effects):
            effects = tuple(one for one in effects if not _needs_revealed(one))
        return effects if any(map(_is_gain, effects)) else ()
    modes = [LABEL.sub("", mode.strip()) for mode in text.split("•")[1:]]
    read = [ability_effects(mode) for mode in modes if not _NEEDS_TARGET.search(mode)]
    if re.match(r"choose (one or more|any number)", text):
        return sum(read, ())
    return max(read, key=lambda mode: (any(map(is_ramp, mode)), bool(mode)), default=())


def _needs_revealed(effect: Effect) -> bool:
    if isinstance(effect, Move):
        return effect.source == "revealed"
    return isinstance(effect, AddMana | MakeTokens | Draw) and effect.amount.measure == "revealed"


def _per_colour(found: re.Match[str]) -> str:
    return f"add one mana of any color for each color among {found[1]}"


def _is_gain(effect: Effect) -> bool:
    if isinstance(effect, Move):
        return effect.source != "battlefield" and effect.to in ("hand", "battlefield", "top")
    return not isinstance(effect, Draw) or effect.to == "hand"


def _read_triggered(card: Card, found: re.Match[str], text: str, play: Play) -> None:
    trigger, proviso, effect = found.groups()
    condition = read_condition(proviso) if proviso else None
    if proviso and not condition and proviso != "you cast it":
        return
    if re.match(rf"whenever ~ {_ATTACKS}", trigger) and "Vehicle" in card.subtypes:
        condition = condition or Condition("creature")
    if "combat damage" in trigger and trigger.startswith("whenever ~ "):
        effect = effect.replace("that many", str(fixed_part(card.power) or "that many"))
    elif re.match(r"whenever a creature you control deals combat damage", trigger) and (
        "that many treasure tokens" in effect
    ):
        trigger = "whenever you attack"
        effect = "create x treasure tokens, where x is the total power of creatures"
    is_worn = re.search(r"^(equip \{\d\}$|enchant creature)", text, re.MULTILINE)
    if is_worn and re.match(rf"whenever (equipped|enchanted) creature {_ATTACKS}($| or)", trigger):
        trigger = "whenever you attack"
        effect = effect.replace(
            "create that many treasure tokens",
            "create x treasure tokens, where x is the greatest power among creatures you control",
        )
    sacrifices: tuple[Move, ...] = ()
    if offer := re.match(r"you may (sacrifice [^.]*creature)\. (?:if|when) you do, (.*)", effect):
        if not (cost := card_cost(offer[1])):
            return
        sacrifices, effect = (cost,), offer[2]
    effects = ability_effects(effect)
    if re.search(_ATTACKS, trigger) and not re.search("enters|opponent attacks", trigger):
        effects += _untaps(effect, is_in_combat=True)
    if not effects:
        return
    is_limited = "only once each turn" in effect
    for event, kind, needs in _events(trigger):
        ability = Ability(event, effects, kind, (), sacrifices, condition or needs)
        play.abilities.append(ability._replace(is_once_a_turn=is_limited))
    if "sacrifice it unless it escaped" in text:
        leaves = Move("battlefield", SELF, "graveyard")
        play.abilities.append(Ability("resolves", (leaves,)))


def _events(trigger: str) -> Iterator[tuple[Event, str, Condition | None]]:
    trigger = re.sub(r"^when(ever)? ", "", trigger)
    if re.match(r"(~ enters|you cast ~)($| or| and)", trigger):
        yield "resolves", "", None
    if re.match(rf"~ (enters or )?{_ATTACKS}($| or)", trigger) or re.fullmatch(
        r"at the beginning of (your|each|each player's) (upkeep|draw step|end step|"
        r"(first|precombat) main phase)|at the beginning of "
        r"(combat on your turn|each of your main phases)",
        trigger,
    ):
        yield "turn", "", None
    elif found := re.fullmatch(rf"you attack|one or more ({KIND}) you control {_ATTACKS}", trigger):
        yield "turn", "", Condition(found[1] or "creature")
    elif found := re.fullmatch(rf"you attack with ({NUMBER}) or more ({KIND})", trigger):
        yield "turn", "", Condition(found[2], number(found[1]))
    elif found := re.fullmatch(rf"an? ({KIND}) you control {_ATTACKS}", trigger):
        yield "turn", found[1], None
    elif found := re.fullmatch(
        rf"(~ or another|another|an?|one or more(?: other)?) ({KIND}) you control"
        r"( with (?:power|mana value) \d+ or \w+)? enters?( or attacks)?",
        trigger,
    ):
        if found[1].startswith(SELF):
            yield "resolves", "", None
        kind = found[2] + (found[3] or "")
        yield "enters", kind, None
        if found[4]:
            yield "turn", kind, None
    elif re.fullmatch(r"(you cast your|a player casts their) second spell each turn", trigger):
        yield "second spell", "", None
    elif found := re.fullmatch(rf"you (?:cast(?: or copy)?|(play)) an? ({KIND})", trigger):
        yield "enters" if found[1] else "cast", found[2], None


def _read_activated(cost: str, effect: str, text: str, play: Play) -> None:
    if found := re.match(r"(exile target land card from a graveyard)\. (.*)", effect):
        cost, effect = f"{cost}, {found[1]}", found[2]
    paid = _activation(cost)
    proviso = re.search(r"activate only if (.*?)\.", effect)
    condition = read_condition(proviso[1]) if proviso else None
    if among := re.search(r"(add one mana of any color) among (.*?) you control", effect):
        effect, condition = among[1], Condition(among[2])
    if untaps := re.fullmatch(
        rf"untap (?:another |up to )?({NUMBER} )?target (land|forest|permanent)s?\.", effect
    ):
        mana = "{g}" if untaps[2] == "forest" else "mana of any color"
        effect, condition = f"add {untaps[1] or 'one '}{mana}", Condition(untaps[2])
    effects = ability_effects(effect)
    is_barred = re.search("put ~ on top|only during an opponent's", effect)
    if paid is None or not effects or is_barred or (proviso and not condition):
        return
    ability = paid._replace(effects=effects, condition=condition or paid.condition)
    if not isinstance(makes := effects[0], AddMana):
        # Giving up a mana rock or another permanent for a card is a play for the late game.
        is_costly = any(play.sources or one.kind != SELF for one in ability.sacrifices)
        only_saves = all(isinstance(one, AddCounters) for one in effects)
        if any(map(is_ramp, effects)) or not (is_costly or only_saves):
            play.abilities.append(ability)
    else:
        _add_mana_ability(ability, makes, effect, text, play)


def _add_mana_ability(ability: Ability, makes: AddMana, effect: str, text: str, play: Play) -> None:
    restricted = _RESTRICTION.search(effect)
    only_for = (restricted[1] or "") if restricted else None
    if "can't be spent" in effect:
        only_for = ""
    is_limited = ability.taps or "only once each turn" in effect
    is_gain = len(makes.mana) > len(ability.mana_cost)
    is_spent = ability.sacrifices or "~ doesn't untap during your untap step" in text
    if is_spent or (ability.counters and is_limited):
        if is_gain and only_for != "":
            once = _used_once(ability._replace(effects=(makes,), only_for=only_for))
            play.abilities.append(once)
    elif (is_limited or ability.condition) and (is_gain or makes.amount.kind):
        play.sources.append(Source(makes, ability.mana_cost, ability.condition, only_for))


def _used_once(ability: Ability) -> Ability:
    if Move("hand", SELF, "exile") in ability.sacrifices:
        return ability._replace(event="from hand", sacrifices=())
    if ability.counters:
        return ability._replace(event="once")
    # A rock that does not untap is as good as gone once it has been tapped.
    spent = ability.sacrifices or (Move("battlefield", SELF, "exile"),)
    return ability._replace(event="once", sacrifices=spent)


def _activation(cost: str) -> Ability | None:
    """Read an activation cost into an ability with no effects, or None if it cannot be paid."""
    ability = Ability("activated", (), taps="{t}" in cost)
    for part in cost.split(", "):
        if re.fullmatch(MANA_COST, part):
            ability = ability._replace(mana_cost=parse_cost(part.upper())[1])
        elif sacrifice := card_cost(part):
            ability = ability._replace(sacrifices=(*ability.sacrifices, sacrifice))
        elif found := re.fullmatch(rf"tap an untapped ({KIND}) you control", part):
            ability = ability._replace(condition=Condition(found[1]))
        elif found := re.fullmatch(rf"remove ({NUMBER}) {TALLY} counters? from ~", part):
            ability = ability._replace(counters=number(found[1]))
        elif not _FREE_COST.fullmatch(part):
            return None
    return ability
