"""What the pages say."""

import json
from collections import Counter
from urllib.parse import urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

import decklore


def read(folder, path):
    return LexborHTMLParser((folder.report / path).read_text(encoding="utf-8"))


def box(page, title):
    [found] = [box for box in page.css(".box") if box.css_first("h2, h3").text() == title]
    return found


def rows(page, title):
    return [
        [cell.text().strip() for cell in row.css("td")] for row in box(page, title).css("tbody tr")
    ]


def chart(page, title):
    return json.loads(box(page, title).css_first("script").text())


def test_the_colour_charts_count_the_decks_of_one_format(demo):
    with decklore.open(demo.root) as corpus:
        played = corpus.sql(
            "select deck_id, identity, card from decks join deck_cards using (deck_id) "
            "where format = 'commander'"
        ).rows()
    identities = list({deck: identity for deck, identity, _ in played}.values())
    page = read(demo, "index.html")

    by_colour = chart(page, "Decks per colour")
    assert by_colour["values"] == [Counter("".join(identities))[colour] for colour in "WUBRGC"]
    assert by_colour["parts"] == [identities.count(colour) for colour in "WUBRGC"]
    sizes = [len(identity.strip("C")) for identity in identities]
    assert chart(page, "Decks per number of colours")["values"] == list(map(sizes.count, range(6)))
    assert chart(page, "Distinct cards per number of colours")["values"] == [
        len({card for _, identity, card in played if len(identity.strip("C")) == size})
        for size in range(6)
    ]
    frequency, decks = chart(page, "Card frequency"), Counter(card for *_, card in played)
    assert frequency["values"] == [decks[card] for card in frequency["names"]]
    assert (frequency["ranks"][0], frequency["ranks"][-1]) == (1, len(decks))
    assert sum(chart(page, "Commander decks by date")["values"]) == len(identities)


def test_the_overview_shows_what_was_planted(demo, world):
    page = read(demo, "index.html")
    assert rows(page, "Rising")[0][0].startswith(world.rising)
    assert rows(page, "Falling")[0][0].startswith(world.falling)
    best = {row[0] for row in rows(page, "Partners") + rows(page, "Twins")}
    assert {f"{a} + {b}" for a, b in world.combos("B")} <= best
    cheapest, *dearer = chart(page, "Same text, different cost")["families"][0]
    assert cheapest["card"] == "Sunstone Ring"
    assert all(twin["mana_value"] > cheapest["mana_value"] for twin in dearer)
    assert {row[0]: row[1] for row in rows(page, "Decks left out")} == dict.fromkeys(
        world.illegal.values(), "1"
    )
    assert ["Sunstone Rign", "1", "Sunstone Ring"] in rows(page, "Unresolved names")


def test_a_partition_shows_its_pairs_with_deck_counts_and_its_curve(demo):
    with decklore.open(demo.root) as corpus:
        pairs = corpus.strongest_pairs("B").select("card_a", "card_b", "together").rows()
        influence = corpus.sql(
            "select influence from influence where format = 'commander' and identity = 'B' "
            "and together > 0 order by influence desc"
        ).to_series()
    page = read(demo, "commander/B.html")
    assert [(row[0], row[-1]) for row in rows(page, "The strongest pairs")] == [
        (f"{a} + {b}", str(together)) for a, b, together in pairs
    ]
    curve = chart(page, "Influence of every pair")
    assert curve["values"] == pytest.approx([influence[rank - 1] for rank in curve["ranks"]])
    assert (curve["ranks"][0], curve["ranks"][-1]) == (1, len(influence))


def test_tiny_and_empty_partitions_say_so(demo, empty):
    assert "Too few decks" in read(demo, "commander/WU.html").css_first("main > .caution").text()
    assert "No decks" in read(empty, "duel/C.html").css_first("main > .caution").text()


@pytest.mark.parametrize("corpus", ["demo", "hostile", "empty"])
def test_every_link_leads_to_a_file_or_the_web(corpus, request):
    folder = request.getfixturevalue(corpus)
    paths = list(folder.report.rglob("*.html"))
    assert len(paths) == 3 * 33 + 3
    for path in paths:
        page = read(folder, path)
        assert not page.css("#injected")
        assert bool(page.css(".invented")) == (corpus == "demo")
        targets = {(node.tag, node.attributes["href"]) for node in page.css("[href]")}
        targets |= {(node.tag, node.attributes["src"]) for node in page.css("[src]")}
        for tag, scheme, file in {(tag, *urlsplit(url)[:3:2]) for tag, url in targets}:
            if scheme:
                assert (tag, scheme) in {("a", "https"), ("link", "data")}
            else:
                assert (path.parent / file).is_file()


def test_a_source_is_credited_on_every_page(hostile):
    credit = read(hostile, "card.html").css_first("footer a[href='https://topdeck.gg']")
    assert credit.text() == "Data provided by TopDeck.gg"
