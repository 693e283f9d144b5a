"""Reads corpora, which are JSON Lines files with one deck on each line."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

import pyarrow as pa

from decklore.errors import InputError
from decklore.files import read_lines
from decklore.importing.corpus_lines import (
    MAX_LINE_LENGTH,
    MOST_IGNORED_FIELDS,
    ParsedLines,
    parse_lines,
)
from decklore.importing.processes import map_in_processes
from decklore.importing.summary import ImportSummary
from decklore.store.raw import decks as raw

_BATCH_BYTES = 64 << 20
_CHUNK_LINES = 1_000
_CHUNK_CHARACTERS = 4 << 20
_CHUNKS_WITHOUT_WORKERS = 40
"""A file of up to this many chunks is parsed in about the time that workers need to start."""

# What may pass between two decks, so that an endless run of junk is refused quickly.
_MAX_JUNK = 128 << 20
_LEAST_JUNK_A_LINE = 1 << 10


@dataclass
class _Chunk:
    """Consecutive pieces of a file. A piece is a line, or a part of a line that is too long."""

    texts: list[str] = field(default_factory=list)
    """The text of each piece, which is empty if the piece is blank or does not start a line."""
    numbers: list[int] = field(default_factory=list)
    """The number of each piece's line."""
    lengths: list[int] = field(default_factory=list)
    error: InputError | None = None
    """Why nothing after these pieces could be read."""


def read_corpus(path: Path, summary: ImportSummary) -> Iterator[pa.Table]:
    """Yield the decks in batches, as tables. Unreadable lines are reported to `summary`."""
    parts: list[pa.Table] = []
    count = size = 0
    for part in filter(len, _read_parts(path, summary)):
        parts.append(part)
        count, size = count + len(part), size + part.nbytes
        if count >= raw.BATCH_DECKS or size > _BATCH_BYTES:
            yield pa.concat_tables(parts).combine_chunks()
            parts, count, size = [], 0, 0
    if parts:
        yield pa.concat_tables(parts).combine_chunks()


def _read_parts(path: Path, summary: ImportSummary) -> Iterator[pa.Table]:
    """Yield the decks of each chunk, and report its other lines in the order of the file."""
    ignored_fields: set[str] = set()
    number = junk = 0
    parse = partial(_parse_chunk, today=summary.today)
    with closing(map_in_processes(parse, _chunks(path), _CHUNKS_WITHOUT_WORKERS)) as results:
        for chunk, parsed in results:
            count, error = 0, chunk.error
            for position, text in enumerate(chunk.texts):
                junk += max(chunk.lengths[position], _LEAST_JUNK_A_LINE)
                if junk > _MAX_JUNK:
                    error = InputError(
                        f"{path}: far too much in a row that is no deck. Check the file."
                    )
                    break
                number = chunk.numbers[position]
                if position in parsed.faults:
                    summary.add_problem(f"{path}, line {number}: {parsed.faults[position]}")
                elif text:
                    count, junk = count + 1, 0
                    if position in parsed.doubtful:
                        summary.note_doubts(path, parsed.doubtful[position])
            if len(ignored_fields) < MOST_IGNORED_FIELDS:
                ignored_fields |= parsed.ignored_fields
            yield parsed.decks.slice(0, count)
            if error:
                summary.add_problem(f"{error} It was read up to line {number}.")
                break
    if ignored_fields:
        names = ", ".join(repr(name[:40]) for name in sorted(ignored_fields))
        summary.add_note(f"{path}: fields that are not kept: {names}.")


def _parse_chunk(chunk: _Chunk, today: date) -> ParsedLines:
    return parse_lines(chunk.texts, today)


def _chunks(path: Path) -> Iterator[_Chunk]:
    chunk, size, number, is_line_ended = _Chunk(), 0, 0, True
    most_lines = min(_CHUNK_LINES, raw.BATCH_DECKS)
    try:
        for piece in read_lines(path, MAX_LINE_LENGTH):
            starts_line, is_line_ended = is_line_ended, piece.endswith("\n")
            if starts_line:
                number += 1
            chunk.texts.append(piece if starts_line and not piece.isspace() else "")
            chunk.numbers.append(number)
            chunk.lengths.append(len(piece))
            size += len(piece)
            if len(chunk.texts) == most_lines or size > _CHUNK_CHARACTERS:
                yield chunk
                chunk, size = _Chunk(), 0
    except InputError as error:
        chunk.error = error
    yield chunk
