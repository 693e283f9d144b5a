"""Build on two Dask workers, and measure how much of the work stays on the client.

    python -m benchmarks.cluster DATA

DATA is a built data folder. Its cache is cleared, and it is built again with the same result.
"""

import resource
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import polars as pl
from distributed import Client, LocalCluster

from decklore.store.folder import DataFolder


def digests(folder: DataFolder) -> dict[str, int]:
    """Return a checksum of each table's rows that does not depend on their order."""
    paths = set(folder.parquet.glob("*.parquet")) - {folder.parquet / "build_info.parquet"}
    row_hash = pl.struct(pl.all()).hash().sum()
    return {
        path.name: pl.scan_parquet(path).select(row_hash).collect(engine="streaming").item()
        for path in paths
    }


def main(folder: DataFolder) -> None:
    print(f"Data: the corpus in {folder.root}.")
    local = digests(folder)
    folder.clear_cache()
    with ExitStack() as stack:
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
        cluster = stack.enter_context(LocalCluster(n_workers=2, threads_per_worker=1, **options))
        client = stack.enter_context(Client(cluster))
        before, own = sum(client.run(time.process_time).values()), time.process_time()
        build = "build", "--cluster", cluster.scheduler_address, "--data", folder.root
        subprocess.run([sys.executable, "-m", "decklore", *build], check=True)
        spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        workers = sum(client.run(time.process_time).values()) - before
        scheduler = time.process_time() - own
    print(
        f"Workers {workers:.0f} s of CPU, scheduler {scheduler:.0f} s: the client has "
        f"{spent / (spent + workers + scheduler):.0%}; equal tables: {digests(folder) == local}"
    )


if __name__ == "__main__":
    main(DataFolder(Path(sys.argv[1])))
