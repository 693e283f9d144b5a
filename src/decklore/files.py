"""Reading files however they were saved, and writing them whole or not at all.

Every command imports this module, so its libraries are imported only when a file is read.
"""

import codecs
import io
import math
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from decklore.errors import DeckloreError, InputError

UNFINISHED_SUFFIX = ".unfinished"
STANDARD_INPUT = Path("-")

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]
_START_BYTES = 64 << 10
_SAMPLE_BYTES = 8 << 20
_MAX_PACKING_RATIO = 200
_ALWAYS_PLAUSIBLE_BYTES = 16 << 20


def label_of(path: Path) -> str:
    """Return the name by which messages refer to a file."""
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def open_file(path: Path) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for `-`, so that its start can be peeked at."""
    if path == STANDARD_INPUT:
        stream: io.BufferedReader = io.BufferedReader(cast(Any, sys.stdin.buffer))
        try:
            yield stream
        finally:
            stream.detach()
        return
    try:
        file = io.FileIO(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    # xopen would trust the name, and browsers save unpacked files as `.gz`.
    file.name = ""
    with io.BufferedReader(cast(Any, file)) as stream:
        yield stream


@contextmanager
def open_unpacked(path: Path) -> Iterator[io.BufferedReader]:
    """Open a plain, gzip, xz, bzip2, zstd or one-file zip file."""
    from xopen import xopen

    with open_file(path) as stream:
        try:
            if stream.peek(4).startswith(b"PK\x03\x04"):
                yield cast(io.BufferedReader, _only_member(stream, label_of(path)))
            else:
                yield cast(io.BufferedReader, xopen(stream, "rb", threads=0))
        except (DeckloreError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has an error class of its own.
            raise InputError(
                f"{label_of(path)}: the data is damaged or cut short. Fetch or save it again."
            ) from error


def _only_member(stream: IO[bytes], label: str) -> IO[bytes]:
    if not stream.seekable():
        raise InputError(f"{label}: a zip cannot be read from a pipe. Unpack it first.")
    try:
        archive = zipfile.ZipFile(stream)
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) == 1:
            return archive.open(names[0])
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{label}: cannot open this zip ({error}). Unpack it first.") from error
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise InputError(f"{label}: an office document. Save it as CSV or as plain text.")
    raise InputError(f"{label}: this zip holds {len(names)} files. Unpack it first.")


def read_bytes(path: Path, limit: int) -> bytes:
    """Return a file's decompressed content.

    Raise `InputError` as soon as it passes `limit` bytes.
    """
    plausible = limit
    if path != STANDARD_INPUT and path.is_file():
        plausible = max(_ALWAYS_PLAUSIBLE_BYTES, _MAX_PACKING_RATIO * path.stat().st_size)
    with open_unpacked(path) as stream:
        content = stream.read(min(limit, plausible) + 1)
    if limit >= len(content) > plausible:
        raise InputError(
            f"{path}: it unpacks to over {_MAX_PACKING_RATIO} times its size, as real data does "
            "not. If you trust it, unpack it first."
        )
    if len(content) > limit:
        raise InputError(
            f"{label_of(path)}: larger than the limit of {limit >> 20} MiB for such a file. "
            "Check that it is the right one."
        )
    return content


def read_start(path: Path) -> str:
    """Return the start of a file as text, which is enough to tell what kind of file it is."""
    return decode(_first_bytes(path, _START_BYTES))


def read_lines(path: Path, longest: int) -> Iterator[str]:
    """Yield the lines of a text file.

    A line of over `longest` characters comes in several pieces.
    """
    encoding = _encoding(_first_bytes(path, _SAMPLE_BYTES))
    with open_unpacked(path) as stream, io.TextIOWrapper(stream, encoding, "replace") as text:
        while line := text.readline(longest):
            yield line


def _first_bytes(path: Path, size: int) -> bytes:
    """Return about the first `size` decompressed bytes, or fewer if it is short or damaged."""
    content = bytearray()
    try:
        with open_unpacked(path) as stream:
            while len(content) < size and (piece := stream.read1(io.DEFAULT_BUFFER_SIZE)):
                content += piece
    except InputError:
        if not content:
            raise
    return _whole_characters(bytes(content), size)


def _whole_characters(content: bytes, size: int) -> bytes:
    """Shorten `content` to at most `size` bytes without cutting a character in two.

    UTF-8 that was cut inside a character would be mistaken for Windows-1252.
    """
    while size and not content[size - 4 : size].isascii() and len(content) >= size:
        size -= 4
    return content[:size]


def _encoding(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # A short Windows-1252 name is also valid UTF-16, but has none of its zero bytes.
    candidates = _ENCODINGS + _UNMARKED_UTF_16 if 0 in content[:2] else _ENCODINGS
    # Card lists are full of symbols, so no reading is ruled out for looking odd.
    matches = from_bytes(content, cp_isolation=candidates, threshold=math.inf)
    best = max(matches, key=lambda match: match.multi_byte_usage, default=None)
    return best.encoding if best and best.encoding != "utf_8" else "utf_8_sig"


def decode(content: bytes) -> str:
    """Decode bytes in any Unicode encoding or Windows-1252, and normalise the line ends."""
    return io.TextIOWrapper(io.BytesIO(content), _encoding(content), "replace").read()


def as_utf8(content: bytes) -> bytes:
    """Convert any supported encoding to UTF-8 without a byte order mark, for a JSON parser."""
    # A decoded copy of a whole card list would take four times its memory.
    if _encoding(_whole_characters(content, _SAMPLE_BYTES)) == "utf_8_sig":
        return content.removeprefix(codecs.BOM_UTF8)
    return decode(content).encode()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` once it is safely on disk."""
    # Resolved, so that a link stays a link.
    path = Path(os.path.realpath(path)) if path.is_symlink() else path
    unfinished = path.with_name(f".{path.name}.{os.getpid()}{UNFINISHED_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield unfinished
        sync(unfinished)
        unfinished.replace(path)
        sync(path.parent)
    except OSError as error:
        raise DeckloreError(
            f"could not write {path}: {error.strerror or error}. Nothing stored was harmed. "
            "Free some space, check the folder's permissions or close any program that has the "
            "file open, then run it again."
        ) from error
    finally:
        if unfinished.exists():
            unfinished.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as unfinished:
        unfinished.write_bytes(content)


def crc32_of(path: Path) -> int:
    """Return a file's CRC-32. It is read in pieces, since a database can take gigabytes."""
    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            checksum = zlib.crc32(piece, checksum)
    return checksum


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, so that it outlives a power cut."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
