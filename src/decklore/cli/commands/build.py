"""`decklore build`."""

import time
from typing import Annotated

from cyclopts import Parameter

from decklore.cli.console import err, out
from decklore.cli.options import DEFAULT_DATA, Data
from decklore.pipeline import run as pipeline
from decklore.settings import load_settings
from decklore.store.folder import DataFolder
from decklore.words import counted


def build(
    *,
    data: Data = DEFAULT_DATA,
    cluster: str | None = None,
    force: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Rebuild the published tables from the raw store.

    Example: `decklore build && decklore report`

    Parameters
    ----------
    cluster
        Run the heavy stages on this Dask scheduler, such as tcp://127.0.0.1:8786.
    force
        Publish even if many of the last build's decks would be lost, or a batch is missing.
    """
    folder, started = DataFolder(data), time.monotonic()

    def progress(stage: str) -> None:
        err.print(f"{time.monotonic() - started:4.0f} s  {stage}")

    if cluster := cluster or load_settings(folder).build.cluster:
        # Only a build on a cluster needs Prefect.
        from decklore.flows.build import build_on_cluster

        summary = build_on_cluster(folder, cluster, progress, force=force)
    else:
        summary = pipeline.build(folder, progress=progress, force=force)

    progress("Done")
    for problem in summary.model_problems:
        err.print(f"warning: {problem}")
    out.print(f"Published {_by_kind(summary.decks)} to {folder.database}.", soft_wrap=True)
    if summary.rejections:
        out.print(f"Left out {_by_kind(summary.rejections)}: see `rejections`.", soft_wrap=True)
    if summary.unresolved_names:
        out.print(
            f"Names that match no card: {summary.unresolved_names:,}. See `unresolved_names`."
        )


def _by_kind(decks: dict[str, int]) -> str:
    parts = ", ".join(f"{count:,} {kind}" for kind, count in decks.items() if count)
    total = counted(sum(decks.values()), "deck")
    return f"{total} ({parts})" if parts else total
