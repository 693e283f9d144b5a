"""Times the steps of a refresh, and logs each in the data folder as soon as it ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock

from decklore.crawl.state import now
from decklore.errors import DeckloreError
from decklore.flows.progress import say
from decklore.store.folder import DataFolder
from decklore.store.refreshes import LoggedStep, Outcome, record_steps


class RefreshHistory:
    """The rows that one refresh adds to the table `refreshes`."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._started_at, self._lock = folder, now(), Lock()

    @contextmanager
    def step(self, name: str, stop: Event | None = None) -> Iterator[None]:
        """Log the block as a step. If it fails once `stop` is set, it was interrupted."""
        started = time.monotonic()
        outcome: Outcome = "interrupted"
        try:
            yield
            outcome = "ok"
        except Exception:
            if not (stop and stop.is_set()):
                outcome = "failed"
            raise
        finally:
            seconds = round(time.monotonic() - started, 3)
            self._record(LoggedStep(self._started_at, name, outcome, seconds))

    def _record(self, step: LoggedStep) -> None:
        try:
            with self._lock:
                record_steps(self._folder, [step])
        except (DeckloreError, OSError) as error:
            # This must not hide how the step itself ended.
            say(f"The step {step.step} is missing from `refreshes`: {error}")
