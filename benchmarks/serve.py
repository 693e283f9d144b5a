"""How long the deck page takes once warm: `python -m benchmarks.serve DATA DECK_FILE...`."""

import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from decklore.site.serve.deck_form import Form
from decklore.site.serve.deck_page import Upload
from decklore.site.serve.server import ServedCorpus
from decklore.store.folder import DataFolder


def main(data, *files):
    print(f"Data: the corpus in {data}, and {len(files)} deck files.")
    build = ServedCorpus(DataFolder(data))
    with closing(build.corpus):
        build.warm_up()
        print(f"Warm after {time.process_time():.1f} s of CPU")
        times = []
        for file in files:
            wall, cpu = time.perf_counter(), time.process_time()
            html, _ = build.deck_page.render(Form(budget="50"), Upload("deck", file.read_bytes()))
            # A list without a known commander gets no advice, and would flatter the median.
            if 'id="swaps"' in html:
                times.append((time.perf_counter() - wall, time.process_time() - cpu))
    if not times:
        sys.exit("No deck got advice. Try one with `decklore advise`.")
    print(f"{len(times)} decks")
    for clock, seconds in zip(("Wall", "CPU"), zip(*times, strict=True), strict=True):
        print(f"{clock}: median {median(seconds):.2f} s, {max(seconds):.2f} s at most")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
