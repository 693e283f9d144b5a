"""The report: its size, the time to write it, and the time for each kind of page to open.

    python benchmarks/report.py (DATA | --invented) [--night LATER] [--release COMMAND ITS_DATA]

DATA is a built data folder, of which only the database is read. `--invented` builds a demo corpus
instead. `--night` then writes the report of a later build of the same corpus over the first.
`--release` measures an earlier release beside it: its `decklore` command, and a folder that it
built from the same decks. A page is open once all of it is drawn. Each gets a new browser context,
so nothing is cached, and the two reports take turns.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

import decklore
from decklore.demo.world import World
from decklore.pipeline.run import build
from decklore.store.folder import DataFolder

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
READY = "() => !document.querySelector('[aria-busy=true]')"
# The first release drew its charts after the page had loaded, and marked each when it was done.
DRAWN = "() => !(window.Bokeh && document.querySelector(':is(.chart, #canvas):not([data-drawn])'))"
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
PAGES_OF_A_KIND = 3


def launch(playwright):
    offline = ("background-networking", "component-update", "sync", "quic", "gpu")
    return playwright.chromium.launch(
        executable_path=CHROMIUM, args=[f"--disable-{feature}" for feature in offline]
    )


def sizes_and_times(folder):
    found = {path: path.stat() for path in folder.report.rglob("*") if path.is_file()}
    return {(path, status.st_mtime_ns): status.st_size for path, status in found.items()}


def time_writing(name, command, folder):
    earlier = sizes_and_times(folder)
    started, before = time.perf_counter(), os.times()
    subprocess.run([*command, "report", "--data", folder.root], check=True, capture_output=True)
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
    sizes = sizes_and_times(folder)
    written = [sizes[file] for file in sizes.keys() - earlier.keys()]
    print(f"{name}: {len(sizes)} files, {sum(sizes.values()) / 1e6:.1f} MB; ", end="")
    print(f"{len(written)} files, {sum(written) / 1e6:.1f} MB ", end="")
    print(f"written in {seconds:.1f} s ({cpu:.1f} s of CPU)")


def pages(folder):
    """Return paths by kind: the overviews, and the largest partitions, cards and commanders."""
    largest = {
        "partition": "select format, identity from partitions order by decks desc",
        "card": "select format, card from card_shares order by decks desc",
        "commander": "select format, commander from decks group by all order by count(*) desc",
    }
    with decklore.open(folder.root) as corpus:
        rows = {kind: corpus.sql(sql).head(PAGES_OF_A_KIND).rows() for kind, sql in largest.items()}
        formats = corpus.pages.formats
    return {
        "overview": [f"{format}/index.html" for format in formats],
        "partition": [f"{format}/{identity}.html" for format, identity in rows.pop("partition")],
        **{
            kind: [f"{kind}.html?{urlencode({'name': name, 'format': at})}" for at, name in found]
            for kind, found in rows.items()
        },
    }


def time_opening(browser, address):
    """Open a page, and return the wall seconds and the CPU seconds of its main thread."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    started = time.perf_counter()
    page.goto(address)
    page.wait_for_function(READY)
    page.wait_for_function(DRAWN)
    page.evaluate(PAINTED)
    seconds = time.perf_counter() - started
    metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
    page.close()
    return seconds, metrics["TaskDuration"]


def compare_opening(browser, folders):
    print(f"{'page':11}{'report':9}{'median s':>10}{'slowest s':>11}{'median CPU s':>14}")
    for kind, paths in pages(folders["now"]).items():
        times = defaultdict(list)
        for path in paths * 2:
            for name, folder in folders.items():
                times[name].append(time_opening(browser, f"{folder.report.as_uri()}/{path}"))
        for name, found in times.items():
            clock, cpu = zip(*found, strict=True)
            print(f"{kind:11}{name:9}{median(clock):10.2f}{max(clock):11.2f}{median(cpu):14.2f}")


def copied(data, root):
    root.mkdir(exist_ok=True)
    shutil.copy(DataFolder(Path(data)).database, root)
    return DataFolder(root)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("data", nargs="?")
    source.add_argument("--invented", action="store_true")
    parser.add_argument("--night")
    parser.add_argument("--release", nargs=2)
    arguments = parser.parse_args()
    if not CHROMIUM:
        sys.exit("This needs Chromium on PATH.")
    print(f"Data: {arguments.data or 'an invented demo corpus'}.")
    with TemporaryDirectory() as directory, sync_playwright() as playwright:
        root = Path(directory)
        if arguments.data:
            folders = {"now": copied(arguments.data, root / "now")}
        else:
            folders = {"now": DataFolder(root / "now")}
            World().fill(folders["now"])
            build(folders["now"])
        time_writing("now", [sys.executable, "-m", "decklore"], folders["now"])
        if arguments.night:
            later = copied(arguments.night, root / "now")
            time_writing("a night", [sys.executable, "-m", "decklore"], later)
        if arguments.release:
            command, data = arguments.release
            folders["release"] = copied(data, root / "release")
            os.environ.pop("PYTHONPATH", None)
            time_writing("release", [command], folders["release"])
        compare_opening(launch(playwright), folders)


if __name__ == "__main__":
    main()
