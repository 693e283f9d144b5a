"""The `decklore` command: its subcommands, and errors turned into exit statuses."""

import gc
import logging
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, UnusedCliTokensError

from decklore.cli.terminal import guarded, guarding_output
from decklore.errors import DeckloreError

# Named rather than imported, so that each command pays only for its own imports.
COMMANDS = {
    "Collect decks": [
        ("demo", "demo:demo", "Run the whole flow offline, on an invented world."),
        ("init", "init:init", "Write the settings, and opt in to further sources."),
        ("refresh", "refresh:refresh", "Fetch cards and decks, then build and report."),
        ("schedule", "refresh:schedule", "Run refresh on a cron schedule."),
        ("crawl", "crawl:crawl", "Fetch one source into the raw store."),
        ("import", "importing:import_paths", "Add card lists, corpora, archives or deck files."),
        ("remove", "remove:remove", "Take out a source, a deck or an import."),
        ("undo", "undo:undo", "Take back the last import or removal."),
        ("build", "build:build", "Rebuild the published tables from the raw store."),
        ("changes", "changes:changes", "Compare the last two builds."),
        ("status", "status:status", "Show what is stored and how each source is doing."),
    ],
    "Explore the corpus": [
        ("report", "report:report", "Write the report, a static site."),
        ("graph", "graph:graph", "Draw the synergy graph of some decks."),
        ("card", "card:card", "Show what the corpus knows of a card."),
        ("commander", "commander:commander", "Show how a commander is built."),
        ("commanders", "commanders:commanders", "Rank commanders, or find one for your cards."),
        ("compare", "compare:compare", "Show what changed at a date, such as a ban."),
        ("themes", "themes:themes", "List the themes of the format, a commander or a deck."),
        ("theme", "themes:theme", "Show a theme's cards and commanders."),
        ("sql", "sql:sql", "Run SQL on the published tables."),
    ],
    "Ask about a deck": [
        ("serve", "serve:serve", "Open the site on this machine, with a page for your deck."),
        ("check", "check:check", "Read a deck file and say what is wrong with it."),
        ("advise", "advise:advise", "Plan the swaps that improve a deck most."),
        ("brew", "brew:brew", "Build a whole deck for a commander."),
        ("mana", "mana:mana", "Judge a deck's mana, and swap lands to fix it."),
        ("goldfish", "goldfish:goldfish", "Play a deck's first turns, without an opponent."),
        ("odds", "odds:odds", "Work out an exact draw probability."),
    ],
}


def make_app(arguments: Sequence[str]) -> App:
    app = App(
        name="decklore",
        help="Commander decklists, synergy and draw odds. New here? Try `decklore demo`.",
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    if not arguments or not {*app.help_flags}.isdisjoint(arguments):
        # Help keeps its colours, and no other command waits for rich unless it needs it.
        from decklore.cli.console import out

        app.console = out
    for group, commands in COMMANDS.items():
        for name, target, summary in commands:
            # The summary is for the list of commands; the chosen one shows its own docstring.
            listed = None if name in arguments[:1] else summary
            app.command(f"decklore.cli.commands.{target}", name=name, help=listed, group=group)
    return app


@guarding_output()
def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    try:
        app = make_app(arguments)
        return int(app(list(arguments), exit_on_error=False, print_error=False) or 0)
    except CycloptsError as error:
        print(f"error: {_explain(error)}", file=sys.stderr)
        return 2
    except DeckloreError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:
        # The reader (`head`, say) has had enough; keep the final flush from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. What was stored is kept; run it again to go on.", file=sys.stderr)
        return 1


def _explain(error: CycloptsError) -> str:
    if isinstance(error, UnusedCliTokensError):
        extra = " ".join(error.unused_tokens or ())
        return f"{extra!r} is left over. Put quotes around a name, path or query that has spaces."
    return str(error)


def main() -> None:
    # Imports and card lists make many objects that all stay, so frequent collections find nothing.
    gc.set_threshold(100_000)
    # Every product runs on one thread, so starting a pool of them would only delay the answer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # For warnings and tracebacks too, which are written outside `run`.
    sys.stderr = guarded(sys.stderr)
    warnings = logging.StreamHandler()
    warnings.setFormatter(logging.Formatter("warning: %(message)s"))
    logger = logging.getLogger("decklore")
    logger.addHandler(warnings)
    logger.propagate = False
    status = run(sys.argv[1:])
    # Spares Python a search of every object for cycles on its way out.
    gc.freeze()
    sys.exit(status)
