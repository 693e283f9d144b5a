"""Counting one large partition's frequent cards against all its cards, beside other libraries.

    python benchmarks/influence.py [DECKS] [--invented]

Every method starts from the same sparse matrix, computes only the columns of XᵀX that influence
needs, has two threads, and must give the same counts. The partition is made of casual decks with
black and green, crossed as in crossed.py.

Intel's MKL, which is for x86 only, takes part if `mkl` and `sparse_dot_mkl` are installed and
MKL_RT is the path of libmkl_rt. Set MKL_THREADING_LAYER=SEQUENTIAL with it.
"""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import graphblas
import numpy as np
import polars as pl
from crossed import announce_data, cross, load_parents
from scipy.sparse import csr_array, csr_matrix, vstack
from sparse_dot_topn import sp_matmul
from threadpoolctl import threadpool_limits

from decklore.measures.matrix import count_cards, row_range
from decklore.measures.pairs.influence import measure_influence
from decklore.measures.together import count_together

THREADS = 2


def make_partition(decks: int, invented: bool) -> csr_array:
    with TemporaryDirectory() as scratch:
        parents = load_parents(Path(scratch), invented)
    chosen = (pl.col("format") == "commander") & pl.col("identity").str.contains("B.*G")
    shards = [
        singles + parents.basics[rows] + parents.leads[rows]
        for rows, singles in cross(parents, decks, chosen)
    ]
    plays = vstack(shards, format="csr")
    return plays[:, np.flatnonzero(count_cards(plays))]


def in_shards(count, decks: int = 50_000):
    """Run a single-threaded method on shards of the decks, in several threads."""

    def threaded(plays, frequent):
        starts = range(0, plays.shape[0], decks)
        shards = [row_range(plays, slice(start, start + decks)) for start in starts]
        total = np.zeros((plays.shape[1], len(frequent)), np.uint32)
        with ThreadPoolExecutor(THREADS) as pool:
            for counts in pool.map(count, shards, [frequent] * len(shards)):
                np.add(total, counts, out=total, casting="unsafe")
        return total

    return threaded


def decklore(plays, frequent):
    return count_together(plays, np.arange(plays.shape[1]), frequent)


def ones(plays, dtype):
    return csr_array((np.ones(plays.nnz, dtype), plays.indices, plays.indptr), plays.shape)


def scipy_dense(dtype, plays, frequent):
    return ones(plays, dtype).T @ plays[:, frequent].astype(dtype).toarray()


def scipy_sparse(plays, frequent):
    x = ones(plays, np.float32)
    return (x[:, frequent].T.tocsr() @ x).toarray().T


def blas(plays, frequent):
    x = ones(plays, np.float32).toarray()
    return x.T @ x[:, frequent]


def sparse_dot_topn(plays, frequent):
    x = csr_matrix(ones(plays, np.float32))
    return sp_matmul(x[:, frequent].T.tocsr(), x, n_threads=THREADS).toarray().T


def graphblas_sparse(plays, frequent):
    x = graphblas.io.from_scipy_sparse(plays)
    product = x[:, frequent].new().T.mxm(x, graphblas.semiring.plus_pair["UINT32"])
    return product.new().to_dense(0).T


def mkl(plays, frequent):
    from sparse_dot_mkl import dot_product_mkl

    holders = csr_matrix(ones(plays[:, frequent].T.tocsr(), np.float32))
    return dot_product_mkl(holders, csr_matrix(ones(plays, np.float32)), dense=True).T


METHODS = {
    "decklore": in_shards(decklore),
    "scipy, sparse × dense, float32": in_shards(partial(scipy_dense, np.float32), 25_000),
    "scipy, sparse × dense, uint16": in_shards(partial(scipy_dense, np.uint16), 25_000),
    "scipy, sparse × sparse": in_shards(scipy_sparse),
    "sparse_dot_topn": sparse_dot_topn,
    "GraphBLAS, sparse × sparse": graphblas_sparse,
    "BLAS, dense × dense": in_shards(blas, 2_500),
}
if "MKL_RT" in os.environ:
    METHODS["MKL, sparse × sparse"] = in_shards(mkl, 12_500)


def timed(function, *arguments):
    """Return the result, and the least wall and CPU seconds of up to five runs."""
    runs = []
    while len(runs) < 5 and sum(cpu for _, cpu in runs) < 4:
        clock, cpu = time.perf_counter(), time.process_time()
        result = function(*arguments)
        runs.append((time.perf_counter() - clock, time.process_time() - cpu))
    return result, np.min(runs, axis=0)


def memory_bound(plays: csr_array, counts: np.ndarray) -> str:
    """No method can do less than read the decks' card ids and write the counts."""
    source, target = np.ones((2, THREADS, 256 << 20), np.uint8)
    with ThreadPoolExecutor(THREADS) as pool:
        _, (seconds, _) = timed(lambda: list(pool.map(np.copyto, target, source)))
    bandwidth, moved = 2 * source.nbytes / seconds, plays.indices.nbytes + counts.nbytes
    return (
        f"memory moves {bandwidth / 1e9:.0f} GB/s, so the {moved / 1e6:.0f} MB of input and "
        f"output take {moved / bandwidth:.4f} s"
    )


def compare(plays: csr_array) -> None:
    threadpool_limits(1, "blas")
    graphblas.ss.config["nthreads"] = THREADS
    frequent = np.flatnonzero(20 * count_cards(plays) >= plays.shape[0])
    print(f"{plays.shape[0]:,} decks, {plays.shape[1]:,} cards, {len(frequent)} frequent")
    print(f"{'':32}{'clock':>16}{'CPU':>16}")
    ours = None
    for name, method in METHODS.items():
        counts, seconds = timed(method, plays, frequent)
        expected, least = ours = ours or (counts, seconds)
        np.testing.assert_array_equal(counts, expected)
        cells = (
            f"{one:8.3f} s{one / base:5.1f}×" for one, base in zip(seconds, least, strict=True)
        )
        print(f"{name:32}{''.join(cells)}")
    print(memory_bound(plays, expected))
    print(f"all of influence, on one thread: {timed(measure_influence, plays)[1][0]:.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("decks", nargs="?", type=int, default=100_000)
    parser.add_argument("--invented", action="store_true", help="cross generated decks")
    options = parser.parse_args()
    announce_data(options.invented)
    compare(make_partition(options.decks, options.invented))
