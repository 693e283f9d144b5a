"""Whether a download that can be read is also as recent and as complete as those before it."""

from collections.abc import Mapping
from datetime import date

from decklore.store.downloads.snapshots import Baseline

_LEAST_SHARE = 0.9
"""A size under this share of the largest so far is taken for a publisher's fault."""
_LEAST_SHARE_OF_DETAILS = 0.5
"""The same for optional fields, whose number a publisher may well change on purpose."""


def shortfall(
    baseline: Baseline, day: date | None, counts: Mapping[str, int], details: Mapping[str, int]
) -> str | None:
    """Say how a file is worse than earlier ones, as words to follow its title, or return None."""
    if day and baseline.day and day < baseline.day:
        return f"is dated {day}, which is older than the stored one of {baseline.day}"
    for what, count in {**counts, **details}.items():
        largest = baseline.counts.get(what, 0)
        is_detail = what in details
        least_share = _LEAST_SHARE_OF_DETAILS if is_detail else _LEAST_SHARE
        has_vanished = is_detail and largest and not count
        # One item more or less says nothing, however few there are.
        if has_vanished or count + 1 < least_share * largest:
            return f"has shrunk from {largest:,} {what} to {count:,}"
    return None


def raised(baseline: Baseline, day: date | None, counts: Mapping[str, int]) -> Baseline:
    """Return the baseline after a good file. It never falls, so small losses cannot add up."""
    return Baseline(
        max(filter(None, (baseline.day, day)), default=None),
        {
            what: max(baseline.counts.get(what, 0), counts.get(what, 0))
            for what in {**baseline.counts, **counts}
        },
    )
