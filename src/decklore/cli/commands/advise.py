"""`decklore advise`."""

from pathlib import Path
from typing import Annotated

from decklore.advice.advise import Advice, RoleCount
from decklore.advice.castable.mana_odds import ManaOdds
from decklore.advice.context import DEFAULT_LIMIT
from decklore.advice.explain.near_combos import NearCombo
from decklore.advice.explain.raises import raise_warning
from decklore.cli.deck_options import Cards, LimitOptions, read_question, save
from decklore.cli.deck_output import (
    Entry,
    basis_line,
    print_entries,
    print_swaps,
    source_credits,
    theme_lines,
)
from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.output import price_cell, print_json, print_table, say
from decklore.cli.plan_gain import print_plan_gain
from decklore.colours import MANA_NAMES
from decklore.corpus.corpus import Corpus, as_dict
from decklore.decks.price import Currency
from decklore.words import counted, listed, percent

_RESULTS_SHOWN = 3
_UNJUDGED_SHOWN = 12


def advise(
    file: Annotated[Path | None, MAY_BE_DASH] = None,
    /,
    *,
    commander: Cards = (),
    theme: str | None = None,
    tag: str | None = None,
    swaps: int | None = None,
    limit: int = DEFAULT_LIMIT,
    limits: LimitOptions | None = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Plan the swaps that improve a deck most, and compare its counts and odds with the norm.

    Example: `decklore advise my-deck.txt --budget 30 --bracket 3 --output better.txt`

    Parameters
    ----------
    file
        The deck, whole or in part; a precon's name; or - for standard input. Leave it out to start
        from --commander.
    commander
        The commander, if the file does not mark it. Give it twice for partners.
    theme
        Move the deck towards this theme, such as infect or Elves. Default: the deck's own.
    tag
        Add only cards with this tag of Scryfall's, such as sacrifice-outlet.
    swaps
        The most swaps in the plan. Default: 10, or as many as the deck needs to be legal.
    limit
        Spells to suggest, with a third as many lands; and the length of the other lists.
    """
    limits = limits or LimitOptions()
    with Corpus(data) as corpus:
        deck, parsed = read_question(corpus, file, commander, limits, data)
        answer = corpus.adviser.advise(deck, parsed, limit, swaps, theme, tag)
        corpus.adviser.play_plan(deck, answer)
        answer.notes += save(corpus.catalog, deck, answer.cards, limits.output)
    if json:
        print_json(as_dict(answer))
    else:
        _show(answer)


def _show(answer: Advice) -> None:
    bracket = f", bracket {answer.bracket}" if answer.bracket else ""
    leader = f"{' + '.join(answer.commanders)} ({answer.identity})"
    say(f"{leader}: {counted(answer.size, 'card')}{bracket}", "bold")
    print_plan_gain(answer.goldfish, has_swaps=bool(answer.swaps))
    for line in (
        *theme_lines(answer.themes),
        basis_line(answer.basis, answer.format),
        *map(str, answer.notes),
    ):
        say(line)
    if answer.swaps:
        print_swaps(answer.swaps, answer.price, answer.currency)
    elif not answer.adds:
        say("\nNo card is left to suggest.")

    planned = {name for swap in answer.swaps for name in (swap.cut, swap.add)}
    adds = [
        ((add.card, percent(add.score), price_cell(add.price, answer.currency)), add.reason)
        for add in answer.adds
        if add.card not in planned
    ]
    cuts = [((c.card, percent(c.score)), c.reason) for c in answer.cuts if c.card not in planned]
    combos = [_combo(combo, answer.currency) for combo in answer.near_combos]
    pairs = [
        (
            (pair.add,),
            f"With {pair.have} in {counted(pair.together, 'deck')}. "
            f"{raise_warning(pair.raises_bracket_to)}",
        )
        for pair in answer.one_card_short
        if pair.add not in planned
    ]
    also = " too" if answer.swaps else ""
    print_entries(f"Add{also}, with each card's chance", adds)
    print_entries(f"Cut{also}", cuts)
    print_entries("One card short of a combo", combos)
    print_entries("One card short of a strong pair", pairs)
    if answer.counts:
        print_table(("Role", "Deck", "Norm", "Usual", ""), map(_count, answer.counts), "Counts")
    if answer.odds:
        _show_odds(answer.odds)
    if answer.unjudged:
        names = (
            listed(answer.unjudged)
            if len(answer.unjudged) <= _UNJUDGED_SHOWN
            else f"{len(answer.unjudged)} spells"
        )
        say(f"\nToo little is known to cut {names}. To choose a cut yourself, use --exclude CARD.")
    if credits := source_credits(answer.basis, shows_combos=bool(combos)):
        say(f"\n{credits}")


def _combo(combo: NearCombo, currency: Currency) -> Entry:
    gives = "; ".join(combo.results[:_RESULTS_SHOWN]) or "Not stated"
    needs = f" Needs: {' '.join(combo.prerequisites)}" if combo.prerequisites else ""
    others = " + ".join(
        f"{name} (do not cut it)" if name in combo.keep else name
        for name in combo.cards
        if name != combo.add
    )
    text = f"With {others}. Gives: {gives}.{needs} {raise_warning(combo.raises_bracket_to)}"
    return (combo.add, price_cell(combo.price, currency)), text


def _count(count: RoleCount) -> tuple[object, ...]:
    verdict = "few" if count.count < count.low else "many" if count.count > count.high else ""
    return count.role, count.count, round(count.mean), f"{count.low} to {count.high}", verdict


def _show_odds(odds: ManaOdds) -> None:
    chances = {
        "2 to 5 lands in the first seven": odds.two_to_five_lands,
        **{f"{drop.turn} lands by turn {drop.turn}": drop.probability for drop in odds.land_drops},
        "Lands for the commander on curve": odds.commander_on_curve,
    }
    backs = f" ({odds.lands_on_backs} on the backs of spells)" if odds.lands_on_backs else ""
    lands = f"{odds.lands} lands{backs}"
    print_table(
        ("Event", "Chance"),
        [(event, percent(chance)) for event, chance in chances.items()],
        f"Odds with {lands} in {odds.library_size} cards, before ramp and mulligans",
    )
    colours = [
        (
            MANA_NAMES[colour.colour],
            colour.sources,
            percent(colour.by_turn_2),
            colour.hardest_card,
            None if colour.hardest_probability is None else percent(colour.hardest_probability),
        )
        for colour in odds.colours
    ]
    if colours:
        headers = ("Colour", "Lands", "By turn 2", "Hardest to cast", "Its symbols drawn")
        print_table(headers, colours, "Colours")
