"""`decklore graph`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, validators

from decklore.cli.conditions import Commanders, Since, SourceOption, Until, With, Without
from decklore.cli.options import DEFAULT_DATA, Data, FormatOption, Json
from decklore.cli.output import print_json, print_table
from decklore.cli.wording import say
from decklore.corpus.corpus import Corpus
from decklore.store.folder import DataFolder
from decklore.words import counted

_CARDS_SHOWN = 6
_COMMUNITIES_SHOWN = 12


def graph(
    identity: str | None = None,
    *,
    commander: Commanders = (),
    with_cards: With = (),
    without: Without = (),
    source: SourceOption = (),
    where: str | None = None,
    format: FormatOption = None,
    since: Since = None,
    until: Until = None,
    output: Path | None = None,
    communities: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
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
    """
    from decklore.corpus.overview import listed_pairs
    from decklore.site.export import write_graph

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
            where=where,
        )
        filters = selection.filters
        facts: dict[str, Any] = {
            "title": filters.title,
            "decks": len(selection),
            "caution": selection.caution(),
            "is_invented": corpus.pages.is_invented,
        }
        files = write_graph(
            selection.graph(),
            output,
            folder=DataFolder(data),
            sources=selection.decks()["source"].unique(),
            name=filters.name,
            most_communities=communities,
            **facts,
        )
        scope = {"format": filters.format, "identity": filters.identity, **vars(filters.window)}
        answer = facts | scope | listed_pairs(selection.strongest_pairs()) | files
    if json:
        print_json(answer)
    else:
        _show(answer)


def _show(answer: dict[str, Any]) -> None:
    say(f"{answer['title']}: {counted(answer['decks'], 'deck')}", "bold")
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
            print_table(("Pair", "Strength", "Influence", "Lift", "Decks"), rows, title)
    if communities := answer["communities"]:
        shown = communities[:_COMMUNITIES_SHOWN]
        print_table(
            ("Cards", "Key cards"),
            [(len(found["cards"]), "; ".join(found["cards"][:_CARDS_SHOWN])) for found in shown],
            f"Communities, the largest {len(shown)} of {len(communities)}",
        )
    say(f"\nPicture: {answer['picture']}\nGraphML: {answer['graphml']}")
