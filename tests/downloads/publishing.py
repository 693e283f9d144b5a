"""Small files in the publishers' layouts, and storing them without a crawl."""

import gzip
import io
import json
import tarfile
from datetime import UTC, datetime

import polars as pl

from decklore.store.downloads import store_download
from decklore.store.snapshots import SnapshotFile, incoming, sha256_of


def parquet(rows):
    content = io.BytesIO()
    pl.DataFrame(rows, infer_schema_length=None).write_parquet(content)
    return content.getvalue()


def archive(name, text):
    member, content = tarfile.TarInfo(f"any-folder/{name}"), io.BytesIO()
    member.size = len(text.encode())
    with tarfile.open(fileobj=content, mode="w:gz") as packed:
        packed.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def json_lines(*objects):
    return gzip.compress("\n".join(map(json.dumps, objects)).encode())


def store(folder, download, *contents, as_of=None):
    """`contents` are in the order of the download's files."""
    with folder.writing(), incoming(folder, download.name) as gathered:
        files = {}
        for name, content in zip(download.files, contents, strict=True):
            (gathered / name).write_bytes(content)
            files[name] = SnapshotFile("test", sha256_of(gathered / name), datetime.now(UTC))
        return store_download(folder, download, gathered, files, as_of)
