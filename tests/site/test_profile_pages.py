"""The pages of themes, the charts of history, and the pages of commanders without decks."""

import shutil
from datetime import date, timedelta
from itertools import permutations
from random import Random

import duckdb
import pytest
from playwright.sync_api import expect

import decklore
from benchmarks.report import READY
from decklore.corpus.site_data.history import MOST_POINTS, HistoryPages
from decklore.decks.commanders import commander_problem, possible_partners
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database
from tests.handmade import make_catalog

CARD, COMMANDER = "Crimson Covenant", "Morwen, Queen of Feasts"
FIRST_DAY, NIGHTS = date(2024, 1, 1), 400
ONE_SURE_CARD = """
    update card_results set is_sure = rowid = (
        select arg_max(rowid, entries_with) from card_results where format = 'duel'
    ), effect = 0.12, effect_low = 0.02, effect_high = 0.25
"""
HISTORY_TABLES = (
    "internal.recent_price_changes",
    "internal.edhrec_card_totals",
    "edhrec_commander_history",
    "legality_history",
)


@pytest.fixture(scope="module")
def corpus(demo):
    with decklore.open(demo.root) as corpus:
        yield corpus


@pytest.fixture(scope="module")
def aged(reported, built):
    """The known world with 400 nights of changing history, and one card with a sure effect."""

    def prepare(folder):
        shutil.copy(DataFolder(built).database, folder.database)
        random, days = Random(1), [FIRST_DAY + timedelta(night) for night in range(NIGHTS)]
        with duckdb.connect(folder.database) as database:

            def insert(table, rows):
                values = list(zip(*rows, strict=True))
                columns = ", ".join("unnest(?)" for _ in values)
                database.execute(
                    f"insert into {table} select {columns}", [*zip(*rows, strict=True)]
                )

            for table in HISTORY_TABLES:
                database.execute(f"delete from {table}")
            ids = "select card_id from cards order by name != ?, name limit 6"
            card, *others = (id for (id,) in database.execute(ids, [CARD]).fetchall())
            prices = [(card, day, 100 + night, 1) for night, day in enumerate(days)]
            totals = [(card, day, 100 + night, 1000) for night, day in enumerate(days)]
            for other in others:
                for day in random.sample(days, 8):
                    prices.append((other, day, random.choice([None, 5, 250, 9999]), 1))
                totals += [(other, day, 7, 900) for day in random.sample(days, 250)]
            insert("internal.recent_price_changes", prices)
            insert("internal.edhrec_card_totals", totals)
            insert(
                "edhrec_commander_history",
                [(COMMANDER, day, 1000 + night) for night, day in enumerate(days)],
            )
            insert(
                "legality_history",
                [(CARD, "duel", days[0], "legal"), (CARD, "duel", days[40], "banned")],
            )
            database.execute(ONE_SURE_CARD)

    return reported("aged", prepare)


def test_the_history_shown_is_the_tables_value_on_a_fixed_number_of_days(aged):
    with decklore.open(aged.root) as corpus, Database(aged) as database:
        history = HistoryPages(database)
        days = history.days()
        of_all = {series: dict(history.series(series, None).rows()) for series in days}
        prices = corpus.sql("select card, day, price_usd from price_history order by day").rows()
        shares = corpus.sql("select card, day, share from edhrec_card_history").rows()
        shares = {(card, day): share for card, day, share in shares}
        for shown in days.values():
            assert (len(shown), shown[-1]) == (MOST_POINTS, FIRST_DAY + timedelta(NIGHTS - 1))
        for card in {card for card, *_ in prices}:
            found = {series: of_all[series][card] for series in ("price", "share")}
            latest_first = [(day, price) for name, day, price in prices[::-1] if name == card]
            assert found == {series: history.series(series, card).row(0)[1] for series in found}
            assert found["price"] == [
                next((price or 0 for since, price in latest_first if since <= day), 0)
                for day in days["price"]
            ]
            expected = [shares.get((card, day), 0) for day in days["share"]]
            assert found["share"] == pytest.approx(expected, rel=0.005)
        assert COMMANDER not in of_all["price"] | of_all["share"]


def test_pages_chart_price_and_play_over_time(phone, aged, demo):
    def last_point(title):
        return phone.box(title).locator("circle title").last.text_content()

    page = phone.open(aged, "card.html", name=CARD)
    assert last_point("Price over time") == "2025-02-03: $4.99"
    assert last_point("Play over time") == "2025-02-03: 49.9%"
    assert phone.box("Changes of legality").locator("td").all_inner_texts() == [
        "2024-02-10",
        "Duel Commander",
        "banned",
    ]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    phone.open(aged, "commander.html", name=COMMANDER)
    assert last_point("Decks over time") == "2025-02-03: 1,399"
    # One issue of a download is no history.
    assert "over time" not in phone.open(demo, "card.html", name=CARD).inner_text("main")


def test_a_themes_page_gives_what_the_command_gives(visitor, demo, corpus):
    themes = corpus.themes()["theme"].to_list()
    page = visitor.open(demo, "themes.html")
    assert visitor.column("Every theme", "Theme") == themes
    assert page.locator("#map a").count() == len(themes)
    assert page.locator("#map path").count() == corpus.theme_map().number_of_edges()
    with page.expect_navigation():
        page.locator("#map a").first.click()
    expect(page.locator("h1")).to_have_text(theme := min(themes))

    sizes = set()
    for identity in ("WUBRG", "B"):
        page.select_option(".within select", identity)
        page.reload()
        page.wait_for_function(READY)
        answer = corpus.theme(theme, identity=identity, limit=10_000)
        assert visitor.column("Cards", "Card") == [row["card"] for row in answer["cards"]]
        assert page.locator(".themes a").all_inner_texts() == answer["related"]
        sizes.add(len(answer["cards"]))
    assert len(sizes) == 2


def test_commanders_cards_colours_and_search_lead_to_themes(visitor, demo, corpus):
    own = corpus.commander(COMMANDER)["themes"]
    theme = own[0]["theme"]
    page = visitor.open(demo, "commander.html", name=COMMANDER)
    assert page.locator(".themes a").all_inner_texts() == [
        "{theme} {share:.1%}".format(**one) for one in own
    ]
    with page.expect_navigation():
        page.locator(".themes a").first.click()
    expect(page.locator("h1")).to_have_text(theme)
    assert COMMANDER in visitor.column("Commanders", "Commander")

    visitor.open(demo, "card.html", name=corpus.theme(theme)["cards"][0]["card"])
    assert theme in page.locator(".themes a").all_inner_texts()
    visitor.open(demo, "commander/B.html")
    assert visitor.column("Themes", "Theme") == corpus.themes(identity="B")["theme"].to_list()
    visitor.search(theme)
    assert (page.inner_text("h1"), page.inner_text(".crumbs")) == (theme, "Theme · All themes")

    [(word, meant)] = corpus.sql(
        "select word, theme from internal.theme_words "
        "where lower(word) != lower(theme) order by rank limit 1"
    ).rows()
    assert page.evaluate("text => search(text).then(([m]) => m.name)", word) == meant


def test_a_corpus_without_themes_says_how_to_get_them(visitor, empty):
    page = visitor.open(empty, "themes.html")
    assert "no themes" in page.inner_text(".caution")
    assert visitor.open(empty, "theme.html", name="Tokens").inner_text("h1") == "Not found"


def test_a_commander_or_pair_without_decks_has_a_page(visitor, empty, world):
    page = visitor.open(empty, "card.html", name=COMMANDER)
    with page.expect_navigation():
        page.get_by_role("link", name="Its commander page").click()
    expect(page.locator("h1")).to_contain_text(COMMANDER)
    assert "Too few decks" in page.inner_text(".caution")

    with decklore.open(empty.root) as corpus:
        pair = corpus.commander(*world.partners)
    backwards = " + ".join(sorted(world.partners, reverse=True))
    visitor.open(empty, "commander.html", name=backwards, format="duel")
    assert page.text_content("h1") == "{commander} {identity}".format(**pair)
    assert page.locator(".box.card").count() == 2
    start = visitor.box("Where to start").locator("a")
    assert start.get_attribute("href") == f"duel/{pair['identity']}.html"

    for name in (CARD, f"{COMMANDER} + Nobody", f"{COMMANDER} + {world.partners[0]}"):
        assert visitor.open(empty, "commander.html", name=name).inner_text("h1") == "Not found"


def test_a_commanders_page_has_its_matchups_and_card_results(visitor, aged):
    with decklore.open(aged.root) as corpus:
        [(name, card)] = corpus.sql("select commander, card from card_results where is_sure").rows()
        answer = corpus.commander(name, format="duel", limit=40)
    visitor.open(aged, "commander.html", name=name, format="duel")
    matchups, results = answer["matchups"], answer["card_results"]
    assert f"From {matchups['matches']} matches" in visitor.box("Matchups").inner_text()
    assert visitor.column("Matchups", "Against") == [r["opponent"] for r in matchups["opponents"]]
    assert visitor.column("Matchups", "Won") == [
        "{win_rate:.1%} {win_rate_low:.1%} to {win_rate_high:.1%}".format(**row)
        for row in matchups["opponents"]
    ]
    assert f"Of {results['tested']} cards tested" in visitor.box("Cards and finishes").inner_text()
    assert visitor.column("Cards and finishes", "Card") == [card]
    assert visitor.column("Cards and finishes", "Effect") == ["+12.0 +2.0 to +25.0"]


def test_the_possible_partners_are_all_that_the_rules_allow(tmp_path):
    cards = make_catalog(tmp_path).cards
    found = possible_partners(cards)
    assert {(card, other) for card in found for other in found[card]} == {
        pair for pair in permutations(cards, 2) if commander_problem(pair) is None
    }
