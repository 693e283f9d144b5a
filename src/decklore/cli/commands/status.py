"""`decklore status`."""

from datetime import datetime
from typing import Annotated

import msgspec
from cyclopts import Parameter, validators

from decklore.cli.console import out
from decklore.cli.options import DEFAULT_DATA, Data, Json
from decklore.cli.output import print_json, print_table
from decklore.corpus.questions.health import Health, check_health
from decklore.crawl.state import as_text
from decklore.store.folder import DataFolder

_LOG_LINES = 20


def status(
    *,
    max_age: Annotated[float | None, Parameter(validator=validators.Number(gt=0))] = None,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> int:
    """Show what is stored and how each source is doing.

    The exit status is 1 if there is a problem: a source is failing, cooling down or quiet, its
    rejections have jumped, a stored file is damaged, a model is broken, or the folder is empty.

    Example: `decklore status --max-age 48 || echo "look at decklore"`

    Parameters
    ----------
    max_age
        Also give status 1 if a source that is on has not succeeded for this many hours.
    """
    health = check_health(DataFolder(data), max_age)
    if json:
        print_json(msgspec.to_builtins(health))
    else:
        _show(health)
    return 0 if health.ok else 1


def _show(health: Health) -> None:
    columns: dict[str, list[object]] = {
        "Source": [one.source for one in health.sources],
        "State": [one.state for one in health.sources],
        "Decks": [one.decks for one in health.sources],
        "Last success": [_time(one.last_success) for one in health.sources],
        "Last error": [_time(one.last_error_at) for one in health.sources],
        "Cool-down until": [_time(one.cooldown_until) for one in health.sources],
    }
    filled = {name: cells for name, cells in columns.items() if set(cells) != {None}}
    print_table(list(filled), zip(*filled.values(), strict=True))
    if health.log:
        shown = health.log[-_LOG_LINES:]
        more = f" (the last {len(shown)}; --json has all)" if shown != health.log else ""
        print_table(
            ["Number", "When", "What", "State"],
            ([line.number, _time(line.at), line.what, line.state] for line in shown),
            f"Imports and removals{more}",
        )
    cards = _time(health.cards_stored_at) or "none. Run `decklore crawl mtgjson`."
    dated = f", dated {health.cards_as_of}" if health.cards_as_of else ""
    lines = ["", f"Card list: {cards}{dated}"]
    if others := [one for one in health.downloads if one.name != "mtgjson"]:
        lines.append(f"Downloads: {', '.join(f'{one.name} of {one.as_of}' for one in others)}")
    if build := health.build:
        accepted = f"{sum(build.decks.values()):,} decks, {build.rejected:,} left out"
        lines.append(f"Build: {_time(build.built_at)}, {accepted}")
        if build.is_outdated:
            lines.append(
                "An earlier release made it. Run `decklore build` before asking questions."
            )
    else:
        lines.append("Build: none. Run `decklore build` once there are cards and decks.")
    lines += [
        f"Earlier error, {one.source}: {one.last_error}"
        for one in health.sources
        if one.last_error and one.state not in ("failing", "cooling down")
    ]
    lines += [f"Problem: {problem}" for problem in health.problems]
    out.print("\n".join(lines), soft_wrap=True)


def _time(moment: datetime | None) -> str | None:
    return as_text(moment) if moment else None
