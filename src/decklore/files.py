"""Reading files however they were saved, and writing them whole or not at all."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from decklore.errors import DeckloreError, InputError

UNFINISHED_SUFFIX = ".unfinished"
STANDARD_INPUT = Path("-")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)

_START_BYTES = 64 << 10
_MAX_PACKING_RATIO = 200
_ALWAYS_PLAUSIBLE_BYTES = 16 << 20

_AS_WINDOWS_1252 = "decklore.windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)


def label_of(path: Path) -> str:
    """What to call a file in a message."""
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
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    with stream:
        yield stream


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain, gzip, xz, bzip2 or one-file zip file, told by its first bytes."""
    with open_file(path) as stream:
        try:
            yield _unpack(stream, label_of(path))
        except _DAMAGE as error:
            raise InputError(
                f"{label_of(path)}: the data is damaged or cut short. Fetch or save it again."
            ) from error


def _unpack(stream: io.BufferedReader, label: str) -> IO[bytes]:
    start = stream.peek(8)
    if start.startswith(b"PK\x03\x04"):
        return _only_member(stream, label)
    for magic, decompressor in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return cast(IO[bytes], decompressor(stream))
    return stream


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
    """The unpacked content, refused as soon as it passes `limit` bytes."""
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
    """Enough of the text to tell what a file is, or what comes before any damage."""
    content = b""
    try:
        with open_unpacked(path) as stream:
            while piece := cast(io.BufferedIOBase, stream).read1(_START_BYTES - len(content)):
                content += piece
    except InputError:
        if not content:
            raise
    return decode(content)


def read_lines(path: Path, longest: int) -> Iterator[str]:
    """Stream a text, decoded as by `decode`. A line over `longest` characters comes in pieces."""
    with open_unpacked(path) as stream:
        encoding = encoding_of(cast(io.BufferedReader, stream).peek(4))
        text = io.TextIOWrapper(stream, encoding, _error_handler(encoding))
        try:
            while line := text.readline(longest):
                yield line
        finally:
            text.detach()


def encoding_of(start: bytes) -> str:
    """The Unicode encoding that the first bytes of a text point to."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(start) >= 4 and start[0] == start[2] == 0 != start[1]:
        return "utf-16-be"
    if len(start) >= 4 and start[1] == start[3] == 0 != start[0]:
        return "utf-16-le"
    return "utf-8-sig"


def decode(content: bytes) -> str:
    """Text as editors save it: any Unicode encoding or Windows-1252, with any line ends."""
    encoding = encoding_of(content)
    text = content.decode(encoding, _error_handler(encoding))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _error_handler(encoding: str) -> str:
    return _AS_WINDOWS_1252 if encoding == "utf-8-sig" else "replace"


def as_utf8(content: bytes) -> bytes:
    """JSON in any encoding, made fit for a parser."""
    # Only programs write files this large, and a decoded copy would take four times the memory.
    if len(content) > 64 << 20 and encoding_of(content) == "utf-8-sig":
        return content.removeprefix(codecs.BOM_UTF8)
    return decode(content).encode()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` once it is safely on disk."""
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
            "Free some space or check the folder's permissions, then run it again."
        ) from error
    finally:
        if unfinished.exists():
            unfinished.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as unfinished:
        unfinished.write_bytes(content)


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, so that it outlives a power cut."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
