"""Imports users' files into the raw store."""

from decklore.importing.run import import_paths

__all__ = ["import_paths"]
