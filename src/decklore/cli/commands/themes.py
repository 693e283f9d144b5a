"""`decklore themes` and `decklore theme`."""

import sys
from pathlib import Path
from typing import Annotated

from msgspec import to_builtins

from decklore.cli.deck_options import Cards
from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.output import credit, price_cell, print_json, print_table, say
from decklore.corpus.corpus import Corpus
from decklore.corpus.questions.themes import ThemeProfile
from decklore.store.folder import DataFolder
from decklore.words import front_name, percent


def themes(
    deck: Annotated[Path | None, MAY_BE_DASH] = None,
    /,
    *,
    identity: str | None = None,
    commander: Cards = (),
    limit: int | None = None,
    output: Path | None = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """List the themes of casual Commander, or those of some colours, a commander or a deck.

    The exit status is 1 if there is none.

    Example: `decklore themes --identity Golgari`

    Parameters
    ----------
    deck
        A deck file in any format, a precon's name, or - for standard input.
    identity
        Only the themes of the decks of exactly these colours.
    commander
        Only this commander's themes; with a deck, its commander. Give it twice for partners.
    limit
        The most themes to list. Default: all.
    output
        Draw the map of all themes into this .png, .svg, .pdf or .graphml file, or folder.
    """
    with Corpus(data) as corpus:
        rows = corpus.listed_themes(deck, identity, commander, limit)
        if output:
            _draw_map(corpus, output, DataFolder(data))
        has_counts = corpus.has_counts
    if json:
        print_json(to_builtins(rows))
    elif rows:
        print_table(
            ("Theme", "Share", "Key cards"),
            [(r.theme, percent(r.share), "; ".join(map(front_name, r.key_cards))) for r in rows],
        )
        if has_counts:
            say(f"\n{credit('edhrec')}")
    if not rows and limit != 0:
        print("No theme stands out there.", file=sys.stderr)
        return 1
    return 0


def theme(
    name: str,
    /,
    *,
    identity: str | None = None,
    limit: int = 20,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Show a theme's cards and commanders.

    Example: `decklore theme aristocrats --identity WB`

    Parameters
    ----------
    name
        The theme, or another word for it, such as voltron or Elves.
    identity
        Only the cards and commanders with no colour but these.
    limit
        Rows in each list.
    """
    with Corpus(data) as corpus:
        profile = corpus.theme_profile(name, identity, limit)
    print_json(to_builtins(profile)) if json else _show(profile)


def _show(profile: ThemeProfile) -> None:
    say(f"{profile.theme}: {percent(profile.share)} of the decks", "bold")
    say(f"Its stability in random halves of the commanders is {profile.stability:.2f} of 1.")
    if profile.related:
        say(f"Often played with: {', '.join(profile.related)}.")
    print_table(
        ("Card", "Colours", "Price", "Weight"),
        [(c.card, c.identity, price_cell(c.price_usd, "usd"), c.weight) for c in profile.cards],
        "Cards",
    )
    if profile.commanders:
        print_table(
            ("Commander", "Colours", "Decks", "Share", "On theme"),
            [
                (c.commander, c.identity, c.decks, percent(c.share), round(c.decks * c.share))
                for c in profile.commanders
            ],
            "Commanders",
        )
    if profile.rests_on != "decks":
        say(f"\n{credit('edhrec')}")


def _draw_map(corpus: Corpus, output: Path, folder: DataFolder) -> None:
    from decklore.site.graph.export import MAP_KEY, write_graph

    casual = corpus.select(format="commander")
    files = write_graph(
        corpus.theme_map(),
        output,
        folder=folder,
        name="themes",
        title="The themes of Commander",
        decks=len(casual),
        edhrec_decks=casual.edhrec_decks,
        caution=None,
        sources=casual.sources,
        is_invented=corpus.pages.is_invented,
        key=MAP_KEY,
    )
    print(f"Wrote {files['picture']} and {files['graphml']}.", file=sys.stderr)
