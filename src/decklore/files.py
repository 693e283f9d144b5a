"""Reading files however they were saved, and writing them whole or not at all."""

import bz2
import codecs
import gzip
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from decklore.errors import DeckloreError, InputError

UNFINISHED_SUFFIX = ".unfinished"

_DECOMPRESSORS = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh9": bz2.open}
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain, gzip, xz, bzip2 or one-file zip file, told by its first bytes."""
    with ExitStack() as stack:
        try:
            stream: IO[bytes] = stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from error
        try:
            yield stack.enter_context(_unpack(stream, path))
        except _DAMAGE as error:
            raise InputError(
                f"{path}: the compressed data is damaged or cut short. Fetch or save it again."
            ) from error


def _unpack(stream: IO[bytes], path: Path) -> IO[bytes]:
    start = stream.read(8)
    stream.seek(0)
    if start.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(stream)
        if len(names := archive.namelist()) != 1:
            raise InputError(f"{path}: this zip holds {len(names)} files. Unpack it first.")
        return archive.open(names[0])
    for magic, decompressor in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return cast(IO[bytes], decompressor(stream))
    return stream


def read_bytes(path: Path, limit: int) -> bytes:
    """The unpacked content, refused as soon as it passes `limit` bytes."""
    with open_unpacked(path) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit >> 20} MiB for such a file.")
    return content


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
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        text = content.decode("cp1252" if encoding == "utf-8-sig" else encoding, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
