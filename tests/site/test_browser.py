"""The site in headless Chromium, opened from disk."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.site.browsing import HOSTILE

CARD, PARTNER, COMMANDER = "Crimson Covenant", "Leech King's Chalice", "Morwen, Queen of Feasts"


def test_search_gives_what_the_card_command_gives(visitor, demo, cli):
    page = visitor.open(demo, "index.html")
    assert page.locator(".chart[data-drawn] canvas").count() >= 6
    visitor.search("covenant CRIMSON")

    answer = cli("card", CARD, "--json", "--data", demo.root).json
    assert page.inner_text("h1").startswith(CARD)
    assert page.locator(".stats dd").all_inner_texts() == [
        f"{answer['decks']:,}",
        f"{answer['share']:.1%}",
        f"{answer['quality']:.2f}",
    ]
    assert [row[0].removesuffix(" twins") for row in visitor.rows("Partners")] == [
        row["card"] + " banned" * row["is_banned"] for row in answer["partners"]
    ]
    assert [row[1] for row in visitor.rows("Substitutes")] == [
        f"{row['score']:.2f}" for row in answer["substitutes"]
    ]
    assert [row[:2] for row in visitor.rows("Top commanders")] == [
        [row["commander"], f"{row['decks']} of {row['eligible_decks']}"]
        for row in answer["commanders"]
    ]
    assert page.locator(".chart[data-drawn]").count() == 1
    assert page.locator("a[href*=scryfall]").count() == 0


def test_search_gives_what_the_commander_command_gives(visitor, demo, cli):
    page = visitor.open(demo, "commander.html", name="morwen", format="cedh")
    assert page.inner_text("h1") == "Not found"
    page.fill("#search input", "morwen queen")
    page.locator("#matches small", has_text="commander").click()
    page.get_by_role("link", name="cEDH ·").click()
    expect(page.locator(".tabs [aria-current]")).to_contain_text("cEDH")

    answer = cli("commander", COMMANDER, "--format", "cedh", "--json", "--data", demo.root).json
    for title, key in (("Most played", "cards"), ("Highest synergy", "synergy_cards")):
        assert [row[0].removesuffix(" banned") for row in visitor.rows(title)] == [
            pick["card"] for pick in answer[key]
        ]
    assert page.locator(".decklist a").all_inner_texts() == [
        slot["card"] for slot in answer["average_deck"]
    ]
    assert [row[0] for row in visitor.rows("Counts")] == [norm["role"] for norm in answer["norms"]]
    assert f"won {answer['results']['wins']}," in visitor.rows("Tournament results")[0][0]


def test_the_graph_finds_zooms_and_answers_a_click(visitor, demo):
    visitor.page.set_viewport_size({"width": 1280, "height": 500})
    page = visitor.open(demo, "commander/B.html")
    details = page.locator("#details")
    page.click("#zoom-all")
    page.click("#zoom-out")
    assert page.evaluate("graphPlot.names.visible")
    visitor.click_card(PARTNER)
    page.wait_for_function("() => !graphPlot.names.visible")
    visitor.click_card(PARTNER)
    expect(details.locator("h3")).to_have_text(PARTNER)
    assert "opponent loses life" in details.inner_text()
    assert details.locator("td").first.inner_text() == CARD

    details.get_by_role("button", name=CARD).click()
    expect(details.locator("h3")).to_have_text(CARD)
    details.get_by_label("Close").click()
    expect(details).to_be_hidden()

    page.fill("#find input", "leech kings")
    page.press("#find input", "Enter")
    expect(details.locator("h3")).to_have_text(PARTNER)

    def text_size():
        return page.evaluate("parseFloat(graphPlot.labels.glyph.text_font_size.value)")

    sizes = [text_size()]
    page.click("#zoom-in")
    sizes.append(text_size())
    page.hover("#canvas")
    page.keyboard.down("Control")
    page.mouse.wheel(0, 200)
    page.wait_for_function("scale => graphPlot.scale < scale", arg=sizes[1] / 11 - 0.01)
    assert sizes[0] < sizes[1] > text_size()


def test_hostile_names_stay_text_and_fit_a_phone(visitor, hostile):
    card, page = HOSTILE[CARD], visitor.page
    page.set_viewport_size({"width": 360, "height": 740})

    def shows(*texts):
        assert page.locator("#injected").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return all(text in page.inner_text("body") for text in texts)

    visitor.open(hostile, "index.html")
    assert shows(HOSTILE["a source"], HOSTILE["no card"], HOSTILE[COMMANDER], "have no dates")
    visitor.open(hostile, "commander/B.html")
    page.fill("#find input", card)
    assert shows(card, HOSTILE["Whenever you gain life"])
    scryfall = urlsplit(page.get_attribute("#details a[href*=scryfall]", "href"))
    assert (scryfall.scheme, scryfall.netloc) == ("https", "scryfall.com")
    assert list(parse_qs(scryfall.query)) == ["q"]

    visitor.search("__proto__")
    assert shows("__proto__", card)
    page.get_by_role("link", name=card).first.click()
    expect(page.locator("h1")).to_contain_text(card)
    visitor.open(hostile, "commander.html", name=HOSTILE[COMMANDER], format="constructor")
    assert shows(HOSTILE[COMMANDER], "Average deck")
    visitor.open(hostile, "card.html", name=HOSTILE["no card"])
    assert shows("Not found", HOSTILE["no card"])


def test_a_corpus_without_decks_still_knows_its_cards(visitor, empty):
    page = visitor.open(empty, "index.html")
    assert "No decks yet" in page.inner_text("main")
    visitor.search("seance mirror")
    assert page.inner_text("h1").startswith("Séance Mirror")
    assert "No deck here plays it" in page.inner_text("main")
