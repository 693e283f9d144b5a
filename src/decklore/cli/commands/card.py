"""Defines the command `decklore card`."""

from typing import Annotated

from cyclopts import Parameter
from msgspec import to_builtins

from decklore.cli.conditions import Since, Until, With, Without, show_selection
from decklore.cli.options import DEFAULT_DATA, Data, FormatOption, Json
from decklore.cli.output import (
    AT_LEAST_NOTE,
    ESTIMATE_NOTE,
    EVIDENCE_NAMES,
    credit,
    estimate_cell,
    marked,
    points,
    price_cell,
    print_columns,
    print_json,
    print_table,
    say,
)
from decklore.corpus.corpus import Corpus
from decklore.corpus.questions.cards import CardProfile, TopCommander
from decklore.decks.price import Currency, money
from decklore.errors import InputError
from decklore.words import counted, deck_word, percent

_QUARTERS_SHOWN = 12
_BAR_WIDTH = 20


def card(
    name: str,
    /,
    *,
    with_cards: With = (),
    without: Without = (),
    since: Since = None,
    until: Until = None,
    identity: str | None = None,
    budget: Annotated[float | None, Parameter(alias="--max-price")] = None,
    currency: Currency = "usd",
    limit: int = 10,
    format: FormatOption = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """Show how much a card is played, by whom and with what, and what can replace it.

    With conditions or dates, show what else is in the decks that play it and meet them. The exit
    status is then 1 if there are none.

    Example: `decklore card "Sanguine Bond" --with "Exquisite Blood" --without "Sol Ring"`

    Parameters
    ----------
    name
        The card, spelled as loosely as in a deck file.
    identity
        Only substitutes for a deck of these colours: letters of WUBRG (UB) or a name (Dimir).
    budget
        Only substitutes that cost at most this much.
    currency
        Of the budget and the prices.
    limit
        Rows in each list.
    """
    with Corpus(data) as corpus:
        if with_cards or without or since or until:
            if identity or budget is not None:
                raise InputError(
                    "--identity and --budget limit substitutes, which take no conditions."
                )
            cards = [name, *with_cards]
            found = corpus.matching_decks(cards, without, (), since, until, limit, format)
            print_json(to_builtins(found)) if json else show_selection(found)
            return 0 if found.decks else 1
        profile = corpus.card_profile(name, limit, identity, budget, currency, format)
    if json:
        print_json(to_builtins(profile))
    else:
        _show(profile, currency)
    return 0


def _show(card: CardProfile, currency: Currency) -> None:
    say("  ".join(filter(None, [card.card, card.mana_cost, card.type_line])), "bold")
    eligible = counted(card.eligible_decks, f"eligible {card.format} {deck_word(card.format)}")
    say(f"In {card.decks:,} of {eligible} ({percent(card.share)}).")
    if card.sample.lists:
        say(f"The corpus has {card.sample}.")
    if card.edhrec_share is not None:
        share = percent(card.edhrec_share)
        say(f"On EDHREC, in {counted(card.edhrec_decks, 'deck')}: {share} of those of its colours.")
    if card.quality is not None:
        say(f"Quality {card.quality:.2f}: how readily decks choose it over its substitutes.")
    facts = [
        f"Counts as {', '.join(card.roles)}." if card.roles else "",
        f"From {money(card.price, currency)}." if card.price else "",
        "A Game Changer." if card.is_game_changer else "",
        {
            "banned": "Banned today.",
            "not_legal": "Not legal today.",
            "restricted": "Banned as a commander.",
        }.get(card.legality),
    ]
    if any(facts):
        say(" ".join(filter(None, facts)))
    if card.commanders:
        _show_commanders(card.commanders)
    if card.partners:
        print_table(
            ("Card", "Score", "Stored decks", "Relation"),
            [(marked(p.card, p.is_banned), p.score, p.together, p.relation) for p in card.partners],
            "Partners",
        )
    on_edhrec = bool(card.edhrec_decks) or any(one.edhrec_decks for one in card.substitutes)
    _show_substitutes(card, currency, on_edhrec)
    if card.history:
        _show_trend(card)
    if on_edhrec or any(partner.rests_on != "decks" for partner in card.partners):
        say(f"\n{credit('edhrec')}")


def _show_commanders(commanders: list[TopCommander]) -> None:
    columns: dict[str, list[object]] = {
        "Commander": [one.commander for one in commanders],
        "Decks": [one.decks for one in commanders],
        "Of": [one.eligible_decks for one in commanders],
        "Inclusion": [percent(one.inclusion) for one in commanders],
        "At least": [percent(one.inclusion_low) for one in commanders],
    }
    estimates = [estimate_cell(one.inclusion, one.estimated_inclusion) for one in commanders]
    if any(estimates):
        columns["Estimate"] = [*estimates]
    if any(one.rests_on == "edhrec" for one in commanders):
        columns["Rests on"] = [EVIDENCE_NAMES[one.rests_on] for one in commanders]
    print_columns(columns, "Top commanders")
    say(AT_LEAST_NOTE)
    if any(estimates):
        say(ESTIMATE_NOTE)


def _show_substitutes(card: CardProfile, currency: Currency, on_edhrec: bool) -> None:
    if not (substitutes := card.substitutes):
        say("\nNo substitute was found among the well played cards of these colours and prices.")
        return
    columns: dict[str, list[object]] = {
        "Card": [one.card for one in substitutes],
        "Colours": [one.identity for one in substitutes],
        "Price": [price_cell(one.price, currency) for one in substitutes],
        "Decks": [one.decks for one in substitutes],
        "On EDHREC": [one.edhrec_decks for one in substitutes],
        "Similarity": [one.score for one in substitutes],
        "Quality": [one.quality for one in substitutes],
    }
    if not on_edhrec:
        del columns["On EDHREC"]
    print_columns(columns, f"Substitutes: each {card.job}" if card.job else "Substitutes")


def _show_trend(card: CardProfile) -> None:
    quarters = card.history[-_QUARTERS_SHOWN:]
    peak = max(quarter.share for quarter in quarters) or 1
    print_table(
        ("Quarter", "Decks", "Of", "Share", ""),
        [
            (
                f"{q.quarter.year} Q{q.quarter.month // 3 + 1}",
                q.decks,
                q.eligible_decks,
                percent(q.share),
                "#" * round(_BAR_WIDTH * q.share / peak),
            )
            for q in quarters
        ],
        "Trend, among dated decks",
    )
    if trend := card.trend:
        say(
            f"{percent(trend.recent_share)} from {trend.since} to {trend.until}, against "
            f"{percent(trend.earlier_share)} in the period from {trend.earlier_since} "
            f"({points(trend.change)}).\n{trend.direction.capitalize()}: "
            f"{points(trend.within_commanders)} within the same commanders. The rest comes from "
            "which commanders were played."
        )
