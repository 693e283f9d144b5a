"""`decklore graph`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, validators
from msgspec import to_builtins

from decklore.cli.conditions import (
    Commanders,
    Since,
    SourceOption,
    ThemeOption,
    Until,
    With,
    Without,
)
from decklore.cli.options import DEFAULT_DATA, Data, FormatOption, Json
from decklore.cli.output import credit, print_json, print_table, say
from decklore.corpus.corpus import Corpus
from decklore.corpus.sample import Sample
from decklore.corpus.site_data.overview import listed_pairs
from decklore.site.credits import evidence_words
from decklore.site.graph.export import write_graph
from decklore.store.folder import DataFolder

_CARDS_SHOWN = 6
_COMMUNITIES_SHOWN = 12


def graph(
    identity: str | None = None,
    *,
    commander: Commanders = (),
    with_cards: With = (),
    without: Without = (),
    source: SourceOption = (),
    theme: ThemeOption = None,
    where: str | None = None,
    format: FormatOption = None,
    since: Since = None,
    until: Until = None,
    output: Path | None = None,
    communities: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    min_share: float | None = None,
    neighbours: int | None = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Print the strongest pairs and the communities of some decks, and draw their graph.

    It writes a picture, and the graph as GraphML beside it.

    Example: `decklore graph --identity B --since 2024 --output black.svg`

    Parameters
    ----------
    identity
        Letters of WUBRG (UB), a name (Dimir), or C for colourless. Default: all colours.
    where
        An SQL condition on the table decks, such as "price_usd < 500".
    output
        A file ending in .png, .svg, .pdf or .graphml, or a folder. Default: graphs/ in the data
        folder.
    communities
        Draw only this many, the largest. The GraphML has them all.
    min_share
        Pair only the cards in this share of the decks whose colours allow them, from 0 to 1.
        Default: 0.015.
    neighbours
        Join two cards if their pair is among this many strongest of both. Default: 5.
    """

    with Corpus(data) as corpus:
        selection = corpus.select(
            format=format,
            identity=identity,
            commanders=commander,
            cards=with_cards,
            without=without,
            source=source,
            since=since,
            until=until,
            theme=theme,
            where=where,
            min_share=min_share,
            neighbours=neighbours,
        )
        filters = selection.filters
        facts: dict[str, Any] = {
            "title": filters.title,
            "decks": len(selection),
            "edhrec_decks": selection.edhrec_decks,
            "sources": selection.sources,
            "caution": selection.caution(),
            "is_invented": corpus.pages.is_invented,
        }
        files = write_graph(
            selection.graph(),
            output,
            folder=DataFolder(data),
            name=filters.name,
            most_communities=communities,
            **facts,
        )
        scope = {"format": filters.format, "identity": filters.identity, **vars(filters.window)}
        sample = selection.sample
        answer = facts | scope | {"sample": to_builtins(sample)}
        answer |= listed_pairs(selection.strongest_pairs()) | files
    if json:
        print_json(answer)
    else:
        _show(answer, sample)


def _show(answer: dict[str, Any], sample: Sample) -> None:
    evidence = evidence_words(answer["decks"], answer["edhrec_decks"], answer["sources"])
    say(f"{answer['title']}: {evidence}", "bold")
    if sample.lists:
        say(f"The stored decks are {sample}. Pairs are measured on lists.")
    if answer["is_invented"]:
        say("These are the demo's cards and decks, all invented.")
    if answer["caution"]:
        say(f"Caution: {answer['caution']}")
    if not answer["pairs"]:
        say("No pair of spells stands out from chance, so the graph is empty.")
    for title, pairs in (("Strongest pairs", "pairs"), ("Pairs of lands", "land_pairs")):
        rows = [
            (
                f"{p['card_a']} + {p['card_b']}",
                p["strength"],
                p["influence"],
                p["lift"],
                p["together"],
            )
            for p in answer[pairs]
        ]
        if rows:
            print_table(("Pair", "Strength", "Influence", "Lift", "Stored decks"), rows, title)
    if communities := answer["communities"]:
        shown = communities[:_COMMUNITIES_SHOWN]
        print_table(
            ("Community", "Cards", "Key cards"),
            [
                (found["name"], len(found["cards"]), "; ".join(found["cards"][:_CARDS_SHOWN]))
                for found in shown
            ],
            f"Communities, the largest {len(shown)} of {len(communities)}",
        )
    if answer["edhrec_decks"] and not answer["is_invented"]:
        say(f"\n{credit('edhrec')}")
    say(f"\nPicture: {answer['picture']}\nGraphML: {answer['graphml']}")
