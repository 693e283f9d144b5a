"""Moved to `decklore.sources` and `Settings.why_off`; kept until its callers have moved."""

from decklore.settings import Settings
from decklore.sources import SOURCES, Source

__all__ = ["SOURCES", "Source", "why_off"]


def why_off(name: str, settings: Settings) -> str | None:
    return settings.why_off(name)
