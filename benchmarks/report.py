"""The report: the time to write it, and the time for each of its pages to open.

    python benchmarks/report.py [DATA]

DATA is a built data folder, of which only the database is read; without it, a demo-sized world is
built. A page is open once all its charts are drawn. Each gets a new browser context, so nothing is
cached. Beside it stands a page that only loads BokehJS, which no page with a chart can beat.
"""

import os
import shutil
import subprocess
import sys
import time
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
READY = "() => !document.querySelector(':is(.chart, #canvas):not([data-drawn]), [aria-busy=true]')"


def launch(playwright):
    offline = ("background-networking", "component-update", "sync", "quic", "gpu")
    return playwright.chromium.launch(
        executable_path=CHROMIUM, args=[f"--disable-{feature}" for feature in offline]
    )


def time_writing(folder):
    started, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "decklore", "report", "--data", folder.root]
    subprocess.run(command, check=True, capture_output=True)
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
    sizes = [path.stat().st_size for path in folder.report.rglob("*") if path.is_file()]
    print(f"Written in {seconds:.1f} s ({cpu:.1f} s of CPU): ", end="")
    print(f"{len(sizes)} files, {sum(sizes) / 1e6:.0f} MB")


def pages(folder):
    """Addresses by kind: every overview and partition, and the most played cards and commanders."""
    site = folder.report
    bare = site / "bare.html"
    bare.write_text('<script src="assets/bokeh.min.js"></script>')
    with decklore.open(folder.root) as corpus:
        most_played = {
            "card": corpus.sql("select card, format from card_shares order by decks desc"),
            "commander": corpus.sql(
                "select commander, format from decks group by all order by count(*) desc"
            ),
        }
    return {
        "BokehJS alone": [bare.as_uri()] * 3,
        "overview": [path.as_uri() for path in site.glob("*/index.html")],
        "partition": [path.as_uri() for path in site.glob("*/*.html") if path.stem != "index"],
        **{
            kind: [
                f"{site.as_uri()}/{kind}.html?{urlencode({'name': name, 'format': format})}"
                for name, format in rows.head(5).rows()
            ]
            for kind, rows in most_played.items()
        },
    }


def time_opening(browser, address):
    """Seconds on the clock, and of the page's own thread."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    started = time.perf_counter()
    page.goto(address)
    page.wait_for_function(READY)
    seconds = time.perf_counter() - started
    metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
    page.close()
    return seconds, metrics["TaskDuration"]


def main():
    if not CHROMIUM:
        sys.exit("This needs Chromium on PATH.")
    with TemporaryDirectory() as directory, sync_playwright() as playwright:
        folder = DataFolder(Path(directory))
        if len(sys.argv) > 1:
            shutil.copy(DataFolder(Path(sys.argv[1])).database, folder.database)
        else:
            World().fill(folder)
            build(folder)
        time_writing(folder)
        browser = launch(playwright)
        print(f"{'page':14}{'pages':>6}{'median s':>10}{'slowest s':>11}{'most CPU s':>12}")
        for kind, addresses in pages(folder).items():
            clock, cpu = zip(*(time_opening(browser, each) for each in addresses), strict=True)
            print(f"{kind:14}{len(clock):6}{median(clock):10.2f}{max(clock):11.2f}{max(cpu):12.2f}")


if __name__ == "__main__":
    main()
