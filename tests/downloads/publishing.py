"""Small files in the publishers' layouts, and storing them without a crawl."""

import gzip
import io
import json
import shutil
import tarfile
from datetime import UTC, datetime

import polars as pl

from decklore.store.downloads.download import store_download
from decklore.store.downloads.snapshots import SnapshotFile, incoming, sha256_of


def parquet(rows):
    content = io.BytesIO()
    pl.DataFrame(rows, infer_schema_length=None).write_parquet(content)
    return content.getvalue()


def archive(name, text, day=None):
    member, content = tarfile.TarInfo(f"any-folder/{name}"), io.BytesIO()
    member.size = len(text.encode())
    if day:
        member.mtime = int(datetime.fromisoformat(f"{day}T12:00Z").timestamp())
    with tarfile.open(fileobj=content, mode="w:gz") as packed:
        packed.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def json_lines(*objects):
    return gzip.compress("\n".join(map(json.dumps, objects)).encode())


def store(folder, download, *contents, as_of=None, force=False):
    """`contents` are in the order of the download's files."""
    with folder.writing(), incoming(folder, download.name) as gathered:
        files = {}
        for name, content in zip(download.files, contents, strict=True):
            (gathered / name).write_bytes(content)
            files[name] = SnapshotFile("test", sha256_of(gathered / name), datetime.now(UTC))
        return store_download(folder, download, gathered, files, as_of, force=force)


def dated(content, day):
    """A parquet file of MTGJSON's with another date."""
    return parquet(pl.read_parquet(content).with_columns(date=pl.lit(str(day))))


def repacked(content, day, change=lambda rows: rows):
    """An archive of EDHREC's with another date, and with its table changed."""
    with tarfile.open(fileobj=io.BytesIO(content)) as packed:
        member = packed.next()
        rows = pl.read_csv(packed.extractfile(member).read(), infer_schema_length=None)
    return archive(member.name.rpartition("/")[2], change(rows).write_csv(), day)


def as_format_2(folder):
    """Leave the downloads as the release before the history kept them."""
    shutil.rmtree(folder.raw / "history")
    for path in folder.raw.glob("downloads/*/*/snapshot.json"):
        manifest = json.loads(path.read_bytes())
        del manifest["baseline"]
        counts = manifest["counts"].items()
        manifest["counts"] = {what: count for what, count in counts if "prices" not in what}
        path.write_text(json.dumps(manifest))
