"""What the pages say."""

import gzip
import json
import re
from base64 import b64decode
from collections import Counter
from urllib.parse import urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

import decklore
from decklore.corpus.site_data.report_cache import ReportCache
from decklore.decks.files.writing import deck_text
from decklore.decks.rules import Deck
from decklore.site.report.lookups import data_folder
from decklore.site.report.site import Site


def read(folder, path):
    return LexborHTMLParser((folder.report / path).read_text(encoding="utf-8"))


def box(page, title):
    [found] = [head.parent for head in page.css(".box > h3") if head.text() == title]
    return found


def rows(page, title):
    """The text of each cell, or of one with names in it, the names."""
    return [
        [
            " + ".join(name.text() for name in cell.css(".name")) or cell.text().strip()
            for cell in row.css("td")
        ]
        for row in box(page, title).css("tbody tr")
    ]


def bars(page, title):
    """The value of each bar, which its height must be true to."""
    marks = box(page, title).css(".chart g")
    texts = (bar.css_first("title").text().split(": ")[1] for bar in marks)
    values = [int(text.split()[0].replace(",", "")) for text in texts]
    heights = [float(bar.css_first("rect").attributes["height"][:-1]) for bar in marks]
    scale = max(heights) / max(values)
    assert heights == pytest.approx([scale * value for value in values], abs=0.02)
    return values


@pytest.fixture(scope="module")
def corpus(demo):
    with decklore.open(demo.root) as corpus:
        yield corpus


def test_edhrecs_colours_are_charted_beside_the_decks_on_one_scale(demo, corpus):
    counted = corpus.sql("select identity, decks from edhrec_commanders").rows()
    page, total = read(demo, "index.html"), sum(decks for _, decks in counted)
    by_colour = [sum(n for identity, n in counted if c in identity) for c in "WUBRGC"]
    by_size = [sum(n for each, n in counted if len(each.strip("C")) == size) for size in range(6)]

    for title, expected in {"colour": by_colour, "number of colours": by_size}.items():
        assert bars(page, f"Decks per {title} on EDHREC") == expected
        theirs, ours = (box(page, f"Decks per {title} {where}") for where in ("on EDHREC", "here"))
        assert [text.text() for text in theirs.css(".value")] == [
            f"{decks / total:.1%}" for decks in expected
        ]
        marks = [*theirs.css(".chart g"), *ours.css(".chart g")]
        shares = [float(mark.css_first(".value").text().strip("<%")) for mark in marks]
        heights = [float(mark.css_first("rect").attributes["height"][:-1]) for mark in marks]
        assert heights == pytest.approx([100 * share / max(shares) for share in shares], abs=0.3)
    assert "on EDHREC" not in read(demo, "duel/index.html").css_first("main").text()


def test_the_colour_charts_count_the_decks_of_one_format(demo, corpus):
    played = corpus.sql(
        "select deck_id, identity, card from decks join deck_cards using (deck_id) "
        "where format = 'commander'"
    ).rows()
    identities = list({deck: identity for deck, identity, _ in played}.values())
    page = read(demo, "index.html")

    colours = Counter("".join(identities))
    assert bars(page, "Decks per colour here") == [colours[c] for c in "WUBRGC"]
    sizes = [len(identity.strip("C")) for identity in identities]
    assert bars(page, "Decks per number of colours here") == list(map(sizes.count, range(6)))
    assert bars(page, "Distinct cards per number of colours") == [
        len({card for _, identity, card in played if len(identity.strip("C")) == size})
        for size in range(6)
    ]
    assert sum(bars(page, "Commander decks by date")) == len(identities)
    decks = Counter(card for *_, card in played)
    for point in (points := box(page, "Card frequency").css("circle title")):
        card, count = re.fullmatch(r"[\d,]+\. (.*): ([\d,]+)", point.text()).groups()
        assert count == f"{decks[card]:,}"
    assert points[-1].text().startswith(f"{len(decks):,}. ")


def test_a_tournament_formats_rankings_are_dated_as_the_commands_are(demo, corpus):
    page = read(demo, "duel/index.html")
    for title, by in (
        ("The most played commanders", "play"),
        ("Most often in the top quarter", "results"),
    ):
        best = corpus.commanders(by, format="duel").row(0, named=True)
        assert best["sample"] in box(page, title).text()
        assert rows(page, title)[0][0] == best["commander"]
    assert str(corpus.select(format="duel").sample) in page.text()
    blue_black = corpus.select(format="duel", identity="UB").sample
    assert str(blue_black) in read(demo, "duel/UB.html").text()


def test_the_overview_shows_what_was_planted(demo, world, corpus):
    page = read(demo, "index.html")
    assert world.falling in [row[0] for row in rows(page, "Falling cards")]
    trend = corpus.card(world.rising)["trend"]
    assert rows(page, "Rising cards")[0][:3:2] == [
        world.rising,
        "{recent_share:.1%} {recent_decks} of {recent_eligible_decks}".format(**trend),
    ]
    assert f"to {trend['until']}" in box(page, "Rising cards").text()
    best = {row[0] for row in rows(page, "Partners") + rows(page, "Twins")}
    assert {f"{a} + {b}" for a, b in world.combos("B")} <= best
    combos = {row[0] for row in rows(page, "The most played combos")}
    assert "Crimson Covenant + Leech King's Chalice" in combos
    assert rows(page, "Same text, different cost")[0][0] == "Sunstone Ring"
    assert {row[0]: row[1] for row in rows(page, "Decks left out")} == dict.fromkeys(
        world.illegal.values(), "1"
    )
    assert ["Sunstone Rign", "1", "Sunstone Ring"] in rows(page, "Unresolved names")


def test_results_are_ranked_by_the_adjusted_rate(demo, corpus):
    best = corpus.sql(
        "select commander, shrunk_win_rate from commander_results where format = 'cedh' "
        "and shrunk_win_rate is not null order by shrunk_win_rate desc limit 10"
    )
    shown = rows(read(demo, "cedh/index.html"), "Most matches won")
    assert [row[-1] for row in shown] == [f"{rate:.1%}" for rate in best["shrunk_win_rate"]]
    assert len(shown) > 1


def test_a_colour_page_lists_all_its_commanders_and_its_pairs(demo, corpus):
    commanders = corpus.sql(
        "select commander, identity from decks where format = 'commander' "
        "union select commander, identity from edhrec_commanders where decks > 0"
    )
    for (identity,), expected in commanders.group_by("identity"):
        listed = rows(read(demo, f"commander/{identity}.html"), "Commanders")
        assert sorted(row[0] for row in listed) == sorted(expected["commander"])
    pairs = corpus.strongest_pairs("B").select("card_a", "card_b", "together").rows()
    shown = rows(read(demo, "commander/B.html"), "The strongest pairs")
    assert [(row[0], row[-1]) for row in shown] == [(f"{a} + {b}", str(n)) for a, b, n in pairs]


def test_every_table_is_in_the_order_of_a_column_that_it_shows(demo):
    for path in ("index.html", "cedh/index.html", "duel/commanders.html", "commander/B.html"):
        for table in read(demo, path).css("table"):
            [(at, way)] = [
                (at, header.attributes["aria-sort"])
                for at, header in enumerate(table.css("th"))
                if "aria-sort" in header.attributes
            ]
            cells = (row.css("td")[at].text().split() for row in table.css("tbody tr"))
            values = [
                float(re.sub("[,%]", "", cell[0]).replace("\N{MINUS SIGN}", "-"))
                for cell in cells
                if cell
            ]
            assert values == sorted(values, reverse=way == "descending")


def test_a_path_read_alone_holds_what_the_report_holds(demo, corpus):
    def unpack(script):
        return json.loads(gzip.decompress(b64decode(script.split(b'"')[1])))

    def own(tables, position):
        found = []
        for format, key, columns in tables:
            if position in columns["owners"]:
                at = columns["owners"].index(position)
                found.append((format, key, {name: columns[name][at] for name in columns}))
        return found

    site, data = Site(corpus), data_folder(corpus.pages)
    for path in ("index.html", "duel/B.html", "assets/common.js"):
        assert site.read(path) == (demo.report / path).read_bytes()
    index = unpack((demo.report / data / "index.js").read_bytes())
    for kind, parts in index["parts"].items():
        first = (file for part in parts for file in part["files"][:1] if file)
        shards = (demo.report / f"data/shards/{file}.js" for file in first)
        whole = [table for shard in shards for table in unpack(shard.read_bytes())]
        for at in range(4):
            assert own(unpack(site.read(f"{data}/{kind}-{at}.js")), at) == own(whole, at) != []
    for path in (
        "",
        "duel/X.html",
        "assets/../site.py",
        f"{data}/card-99999.js",
        "data/1/index.js",
    ):
        assert site.read(path) is None


def test_tiny_and_empty_partitions_say_so(demo, empty):
    assert "Too few decks" in read(demo, "commander/WU.html").css_first("main > .caution").text()
    assert "No decks" in read(empty, "duel/C.html").css_first("main > .caution").text()


@pytest.mark.parametrize("name", ["demo", "hostile", "empty"])
def test_every_link_leads_to_a_file_or_the_web(name, request):
    folder = request.getfixturevalue(name)
    paths = list(folder.report.rglob("*.html"))
    assert len(paths) == 3 * 34 + 5
    for path in paths:
        page = read(folder, path)
        assert not page.css("#injected")
        assert bool(page.css(".invented")) == (name == "demo")
        targets = {(node.tag, node.attributes["href"]) for node in page.css("[href]")}
        targets |= {(node.tag, node.attributes["src"]) for node in page.css("[src]")}
        files = {(tag, url.partition("?")[0]) for tag, url in targets}
        for tag, scheme, file in {(tag, *urlsplit(url)[:3:2]) for tag, url in files}:
            if scheme:
                assert (tag, scheme) in {("a", "https"), ("link", "data")}
            elif file:
                assert (path.parent / file).is_file()


def test_a_source_is_credited_on_every_page(hostile):
    credit = read(hostile, "card.html").css_first("footer a[href='https://topdeck.gg']")
    assert credit.text() == "Data provided by TopDeck.gg"


def test_the_average_decks_to_copy_are_those_that_the_command_writes(corpus):
    profiles = corpus.pages.profiles(ReportCache())
    tables = (table for part in profiles.parts["commander"].values() for table in part.read(None))
    texts = [(t.format, *row) for t in tables if "deck_text" in t.rows for row in t.rows.rows()]
    assert any(" + " in commander for _, commander, _ in texts)
    for format, commander, text in texts:
        slots = "select card, quantity from average_decks where format = ? and commander = ?"
        rows = corpus.sql(slots, [format, commander]).rows()
        leaders = list(map(corpus.catalog.require, commander.split(" + ")))
        assert text == deck_text(Deck(leaders, {corpus.catalog.require(c): n for c, n in rows}))
