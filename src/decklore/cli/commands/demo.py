"""`decklore demo`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from decklore.cli.console import err, out
from decklore.cli.options import DEFAULT_DATA
from decklore.cli.output import print_table
from decklore.corpus.corpus import Corpus
from decklore.demo.folder import claim_folder, start_over
from decklore.demo.site import DemoSite
from decklore.demo.world import World
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore

_SECONDS_BETWEEN_REQUESTS = 0.002
_EVENTS = 20


def demo(
    *,
    data: Path | None = None,
    decks: Annotated[int, Parameter(validator=validators.Number(gte=300, lte=100_000))] = 1510,
) -> None:
    """Run the whole flow offline, on an invented world.

    It serves the world as a deck site on this machine, then crawls, builds and reports as
    `refresh` does. Running it again starts over.

    Example: `decklore demo --data /tmp/try-decklore`

    Parameters
    ----------
    data
        The demo's own folder. If that holds anything else, or by default, the demo goes into
        `demo` inside the data folder.
    decks
        How many Commander decks to invent. A season of Duel Commander events comes on top.
    """
    usual = Path(os.environ.get("DECKLORE_DATA") or DEFAULT_DATA)
    folder, world = claim_folder(data or usual, named=data is not None), World(decks)
    with folder.writing():
        err.print(
            f"Inventing {len(world.cards):,} cards and {decks:,} casual decks in {folder.root}."
        )
        from decklore.flows.refresh import refresh
        from decklore.flows.server import private_server
        from decklore.flows.server_process import ServerProcess

        site = DemoSite(world, interval=_SECONDS_BETWEEN_REQUESTS)
        with site.serving() as url, private_server(ServerProcess(folder)):
            err.print(f"A stand-in for every source is at {url}; no real site is asked.")
            start_over(folder, url, site.interval)
            RawStore(folder).add(world.season(_EVENTS))
            refresh(folder.root)
    _show_findings(folder, world)


def _show_findings(folder: DataFolder, world: World) -> None:
    with Corpus(folder.root) as corpus:
        pairs = corpus.strongest_pairs().select(
            "card_a", "card_b", "identity", "strength", "together"
        )
    print_table(
        ["Card", "With", "Colours", "Strength", "Decks", ""],
        [(*row, "planted combo" if row[:2] in world.combos() else "") for row in pairs.rows()],
        "The strongest pairs. Every card and deck here is invented.",
    )
    out.print(f"\nThe report: {(folder.report / 'index.html').resolve()}", soft_wrap=True)
    out.print("\nTry next:", style="bold")
    data = f"--data {shlex.quote(str(folder.root))}"
    for command in (
        f"serve {data}",
        f'brew "{world.leaders[0].names[0]}" --budget 50 {data}',
        f"graph --identity B {data}",
        f'card "{world.combos("B")[0][0]}" {data}',
        f'commander "{world.leaders[0].names[0]}" {data}',
        f'sql "select reason, detail from rejections" {data}',
        'odds -g land=36 "land >= 3 by 3"',
        "init && decklore refresh    # real cards and decks; needs the network",
    ):
        out.print(f"  decklore {command}", soft_wrap=True)
