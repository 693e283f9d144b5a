"""The server and the deck page, over HTTP in this process."""

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import duckdb
import pytest
from selectolax.lexbor import LexborHTMLParser
from starlette.testclient import TestClient

import decklore
from decklore.advice.castable.chance import castable
from decklore.cards.mana.costs import costs
from decklore.decks.files.editing import edited_list
from decklore.decks.files.reading import parse_deck
from decklore.pipeline.run import build
from decklore.site.serve.server import MOST_BODY_BYTES, LatestBuild, make_app
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.known_world import KnownWorld
from tests.site.browsing import HOSTILE

OWN = "http://127.0.0.1:8100"
COMMANDER = "Morwen, Queen of Feasts"
DECK = (Path(__file__).parents[2] / "data/examples/demo-deck.txt").read_text()


class Page:
    """The deck page as a browser without JavaScript has it."""

    def __init__(self, client, response):
        self.client, self.status = client, response.status_code
        self.html = LexborHTMLParser(response.text)
        self.fields = {
            field.attrs["name"]: field.attrs.get("value") or ""
            for field in self.html.css("#deck input[name]:not([type=file])")
        }
        self.fields["text"] = self.text("textarea")
        for select in self.html.css("#deck select"):
            chosen = select.css_first("[selected]") or select.css_first("option")
            self.fields[select.attrs["name"]] = chosen.attrs["value"] or ""

    def text(self, selector):
        return self.html.css_first(selector).text()

    def press(self, selector="#apply", **typed):
        button = self.html.css_first(selector).attrs
        pressed = {button["name"]: button["value"]} if "name" in button else {}
        return post(self.client, **(self.fields | typed | pressed))

    def swaps(self, place="swaps"):
        return [
            (swap.css_first(".out a").text(), swap.css_first(".in a").text())
            for swap in self.html.css(f"#{place} .swap")
        ]

    @property
    def download(self):
        return unquote(self.html.css_first("a[download]").attrs["href"].partition(",")[2])


def post(client, file=("", b""), **fields):
    return Page(client, client.post("/deck.html", data=fields, files={"file": file}))


def serving(root):
    return closing(LatestBuild(DataFolder(root)))


@pytest.fixture(scope="module")
def client(built):
    with serving(built) as latest:
        yield TestClient(make_app(latest), OWN)


@pytest.fixture(scope="module")
def corpus(built):
    with decklore.open(built) as corpus:
        yield corpus


@pytest.fixture
def checked(corpus, tmp_path):
    def check(text):
        (path := tmp_path / "checked.txt").write_text(text, encoding="utf-8")
        return corpus.check(path)

    return check


@pytest.fixture(scope="module")
def page(client):
    return post(client, text=DECK, budget="20", bracket="3")


def test_the_page_gives_the_answers_of_corpus(page, corpus, checked):
    verdict = checked(DECK)
    asked = {"commanders": COMMANDER, "cards": verdict["cards"], "budget": 20, "bracket": 3}
    advice, mana = corpus.advise(**asked), corpus.mana(**asked)

    assert page.swaps() == [(swap["cut"], swap["add"]) for swap in advice["swaps"]] != []
    assert page.swaps("lands") == [(swap["cut"], swap["add"]) for swap in mana["swaps"]]
    stats = {
        row.css_first("dt").text(): row.css_first("dd").text()
        for row in page.html.css(".stats div")
    }
    assert stats["Price"] == f"${verdict['price']:,.2f}"
    assert stats["Lowest bracket"] == str(verdict["lowest_bracket"])
    assert stats["Colours on time"] == f"{mana['castable']:.1%}"
    assert f"{advice['odds']['two_to_five_lands']:.1%}" in page.text(".thirds table")
    assert checked(page.download)["cards"] == verdict["cards"]


def test_a_taken_swap_spends_budget_and_can_be_undone(page, corpus, checked):
    cut, add = page.swaps()[0]
    price = corpus.catalog.require(add).price_usd

    taken = page.press("#swaps-take-0")
    cards = checked(taken.download)["cards"]
    assert (add in cards, cut in cards, sum(cards.values())) == (True, False, 100)
    assert f"${price:.2f} to buy, ${20 - price:.2f} left" in taken.text("#spent")
    assert not {cut, add} & {name for swap in taken.swaps() for name in swap}

    undone = taken.press("#undo-0")
    assert (undone.download, undone.swaps()) == (page.download, page.swaps())


def test_plan_after_plan_stays_legal_and_within_the_limits(page, corpus, checked):
    for _ in range(2):
        page = page.press("#swaps-take-all", budget="20")
        if not page.swaps():
            break
    verdict, had = checked(page.download), checked(DECK)["cards"]
    bought = [corpus.catalog.require(name) for name in verdict["cards"].keys() - had.keys()]
    assert 0 < round(sum(card.price_usd for card in bought if not card.is_basic), 2) <= 20
    assert verdict["valid"]
    assert verdict["lowest_bracket"] <= 3


def test_what_is_refused_or_kept_does_not_come_back(page):
    refused = page.swaps()[0][1]
    page = page.press("#swaps-refuse-0")
    kept = page.swaps()[0][0]
    page = page.press("#swaps-keep-0").press("#swaps-take-0")
    assert not {refused, kept} & {name for swap in page.swaps() for name in swap}


def test_a_planned_card_joins_the_plan(page):
    wanted = page.html.css_first("#add-0").attrs["title"].removeprefix("find a swap for ")
    planned = page.press("#add-0")
    assert planned.status == 200
    assert wanted in [add for _, add in planned.swaps()]


def test_a_brew_is_paid_for_and_a_pasted_deck_is_not(client, checked):
    brewed = Page(client, client.get("/deck.html", params={"brew": COMMANDER, "budget": 80}))
    verdict = checked(brewed.download)
    assert verdict["valid"]
    assert f"${verdict['price']:.2f} to buy, ${80 - verdict['price']:.2f}" in brewed.text("#spent")

    assert "$0.00 to buy" in brewed.press("[value=check]", text=DECK).text("#spent")


def test_a_build_made_while_serving_offers_its_precons(built, tmp_path):
    world, folder = KnownWorld(1), DataFolder(tmp_path)
    world.store_cards(folder)
    with folder.writing():
        RawStore(folder).add(world.precons)
    shutil.copy(DataFolder(built).database, folder.database)
    with serving(tmp_path) as latest:
        page = post(TestClient(make_app(latest), OWN), text=DECK).press("#swaps-take-0")
        with ThreadPoolExecutor(1) as pool:
            building = pool.submit(build, folder, force=True)
            assert page.press().download == page.download
            building.result()
        assert latest.ask(lambda new: new.corpus.sql("select count(*) from decks").item()) < 10
        after = page.press()
        assert (after.status, after.download) == (200, page.download)
        name = after.html.css_first("#precons option").attrs["value"]
        opened = after.press("#precon-button", precon=name)
    precon = next(one for one in world.precons if one.source_id.endswith(name))
    assert opened.status == 200
    assert all(
        f"{n} {card.partition(' // ')[0]}" in opened.download for card, n in precon.cards.items()
    )


def test_a_misspelt_and_short_list_is_mended(client, checked):
    text = "\n" + DECK.replace("1 Altar-Sworn Idol\n", "").replace("Sworn Tyrant", "Sworn Tyrnt")
    page = post(client, text=text)
    assert page.fields["text"] == text
    assert "1 Altar-Sworn Tyrnt\n" in page.download

    page = page.press("[name=respell]").press("[value=fill]")
    verdict = checked(page.download)
    assert verdict["valid"]
    assert verdict["cards"].keys() >= checked(DECK)["cards"].keys() - {"Altar-Sworn Idol"}


def test_a_misspelt_partner_gets_no_advice_until_it_is_mended(client):
    page = post(
        client, text="Commander\n1 Corvin, Night Courier\n1 Ilsabet, Tide Reder\n\n1 Island"
    )
    assert not page.html.css("#swaps, #lands")
    assert "--commander" not in page.text("#problems")
    assert page.press("[name=respell]").html.css("#swaps")


def test_an_unmarked_commander_is_chosen(client):
    page = post(client, text=f"1 Swamp\n1 {COMMANDER}\n1 Corvin, Night Courier\n1 Plains")
    assert "--commander" not in page.text("#problems")
    page = page.press('[name=choose][value="Corvin, Night Courier"]')
    assert page.text("h1").startswith("Corvin")
    assert page.press("[value=check]", text=DECK).text("h1").startswith(COMMANDER)


def test_a_theme_steers_the_plan_and_the_brew(page, corpus, checked):
    theme = page.html.css("#theme option")[-1].attrs["value"]
    asked = {"budget": 20, "bracket": 3, "theme": theme}
    advice = corpus.advise(COMMANDER, checked(DECK)["cards"], **asked)
    themed = page.press(theme=theme)
    assert themed.swaps() == [(swap["cut"], swap["add"]) for swap in advice["swaps"]]
    assert f"follow the {theme} theme" in themed.text("#swaps")

    brewed = themed.press("#brew-button", brew=COMMANDER, budget="80")
    assert (
        checked(brewed.download)["cards"]
        == corpus.brew(COMMANDER, **asked | {"budget": 80})["cards"]
    )


def test_the_goldfish_curves_are_those_of_advise(client, page, corpus, checked):
    asked = {"budget": 20, "bracket": 3, "goldfish": True}
    gain = corpus.advise(COMMANDER, checked(DECK)["cards"], **asked)["goldfish"]
    question = page.html.css_first("#goldfish").attrs["data-question"]
    curves = client.post("/deck-goldfish.html", content=question).text
    (one,) = gain["commanders"]
    before, after = (one[when][one["turn"] - 1] for when in ("before", "after"))
    assert f"by turn {one['turn']}: <b>{before:.0%} → {after:.0%}" in curves
    assert f"{gain['mana_before'][-1]:.1f} → {gain['mana_after'][-1]:.1f}" in curves
    assert client.post("/deck-goldfish.html", content="[").status_code == 422


@pytest.mark.parametrize(
    ("text", "commanders", "expected"),
    [
        (
            "1x {c} (abc) 1 [Commander{{top}}]\n1x {cut} (abc) 2 [Ramp]\n"
            "9x Swamp (abc) 3 *F* [Land]",
            [],
            "1x {c} (abc) 1 [Commander{{top}}]\n8x Swamp (abc) 3 *F* [Land]\n1 {add}\n",
        ),
        (
            "Commander\n1 {c}\n\nArtifacts\n1 {cut}\n\nLands\n9 Swamp\n\nSideboard\n1 Island",
            [],
            "Commander\n1 {c}\n\nArtifacts\n\nLands\n8 Swamp\n\nDeck\n1 {add}\n\n"
            "Sideboard\n1 Island\n",
        ),
        (
            "1 {cut} (ABC) 2\r\n9 Swamp (ABC) 3 #Basic\r\n1 {c} (ABC) 1\r\n1 No Such Card",
            [COMMANDER],
            "Commander\n1 {c} (ABC) 1\n\nDeck\n8 Swamp (ABC) 3 #Basic\n1 No Such Card\n1 {add}\n",
        ),
        (
            'Quantity,Name\n1,"{c}"\n1,{cut}\n9,Swamp',
            [COMMANDER],
            "Commander\n1 {c}\n\nDeck\n8 Swamp\n1 {add}\n",
        ),
        (
            "Qty,Name,Set code,Collector number,Category\n1,{cut},abc,2,Ramp\n9,Swamp,abc,3,Land\n"
            '1,"{c}",abc,1,Commander',
            [],
            "Commander\n1 {c} (ABC) 1 [Commander]\n\nDeck\n8 Swamp (ABC) 3 [Land]\n1 {add}\n",
        ),
    ],
)
def test_swaps_are_written_into_the_players_own_list(corpus, text, commanders, expected):
    names = {"c": COMMANDER, "cut": "Altar-Sworn Idol", "add": "Yarrowholt Orb"}
    catalog, text = corpus.catalog, text.format(**names)
    file = parse_deck(text.encode(), "list", catalog, commanders)
    cards = {catalog.require(n): k for n, k in {COMMANDER: 1, "Swamp": 8, names["add"]: 1}.items()}
    changed = replace(file, deck=replace(file.deck, cards=cards))
    assert edited_list(text, changed, catalog) == expected.format(**names)


def test_a_file_is_read_in_its_own_encoding(client, page):
    assert post(client, file=("deck.txt", DECK.encode("utf-16"))).download == page.download


@pytest.mark.parametrize(
    ("fields", "explanation"),
    [
        ({"budget": "lots"}, "must be numbers"),
        ({"budget": "nan"}, "0 or more"),
        ({"bracket": "9"}, "not a bracket"),
        ({"currency": "gold"}, "not a currency"),
        ({"format": "modern"}, "not a format"),
        ({"commander": "Nobody At All"}, "No card is named"),
        ({"do": "brew"}, "Name a commander"),
        ({"do": "brew", "brew": "Swamp"}, "Swamp"),
        ({"do": "brew", "brew": COMMANDER, "budget": "0"}, "budget"),
        ({"do": "precon", "precon": "None Such"}, "Choose from the list"),
        ({"do": "check", "text": " "}, "Paste a list"),
        ({"theme": "no such plan"}, "theme"),
        ({"history": "[[["}, "damaged"),
        ({"decide": '[["steal", "Swamp"]]'}, "damaged"),
        ({"text": "1 Swamp\n" * 6000}, "5,000 lines"),
        ({"text": DECK + "400 Swamp\n"}, "250 at most"),
        ({"file": ("deck.pdf", b"%PDF-1.7")}, "deck.pdf: this is a formatted document"),
    ],
)
def test_bad_input_is_explained_and_keeps_the_list(client, fields, explanation):
    fields = {"text": DECK} | fields
    page = post(client, **fields)
    assert page.status == 422
    assert explanation in page.text("#error")
    assert page.fields["text"] == fields["text"]


def test_text_stays_text(hostile):
    markup = "</textarea>\"'><b id=injected>{{7*7}}"
    text = DECK + f"1 {markup}\n"
    for name, renamed in HOSTILE.items():
        text = text.replace(name, renamed)
    typed = {"text": text, "brew": markup, "commander": HOSTILE[COMMANDER]}
    with serving(hostile.root) as latest:
        page = post(TestClient(make_app(latest), OWN), **typed)
    assert page.text("h1").startswith(HOSTILE[COMMANDER])
    assert page.html.css("#injected") == []
    assert page.fields.items() >= typed.items()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8100", "origin": "http://localhost:8100"}, 200),
        ({"sec-fetch-site": "same-origin", "origin": "null"}, 200),
        ({"sec-fetch-site": "none"}, 200),
        ({"host": "other.example:8100"}, 400),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:8101"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
    ],
)
def test_only_its_own_pages_are_answered(client, headers, status):
    assert client.post("/deck.html", headers=headers).status_code == status
    assert client.get("/assets/deck.js", headers=headers).status_code == status


def test_too_much_is_refused(client):
    assert client.post("/deck.html", data={"text": "x" * MOST_BODY_BYTES}).status_code == 413


def test_the_rest_of_the_site_is_served(client):
    index = client.get("/")
    assert 'href="deck.html"' in index.text
    assert "script-src 'self';" in index.headers["content-security-policy"]
    assert "javascript" in client.get("/assets/deck.js").headers["content-type"]
    assert client.get("/assets/..%2Fserver.py").status_code == 404


def test_visits_at_once_get_their_own_answers(client, page):
    with ThreadPoolExecutor(3) as pool:
        plans = list(pool.map(lambda _: page.press().swaps(), range(3)))
    assert plans == [page.swaps()] * 3


def test_a_new_build_is_picked_up_and_nothing_is_written(built, tmp_path):
    database, new = DataFolder(tmp_path).database, tmp_path / "new"
    shutil.copy(DataFolder(built).database, database)
    with serving(tmp_path) as latest:
        client = TestClient(make_app(latest), OWN)
        assert "built on 2001-02-03" not in client.get("/deck.html").text
        shutil.copy(database, new)
        with duckdb.connect(new) as connection:
            connection.execute("update build_info set built_at = '2001-02-03'")
        assert post(client, text=DECK).swaps()
        assert min(costs.cache_info().currsize, castable.cache_info().currsize) > 0
        new.replace(database)
        assert "built on 2001-02-03" in client.get("/deck.html").text
        assert costs.cache_info().currsize == castable.cache_info().currsize == 0

        new.write_text("not a database")
        new.replace(database)
        assert post(client, text=DECK).swaps()
    assert list(tmp_path.iterdir()) == [database]


def test_the_command_says_why_it_cannot_start(cli, built, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1], "--data", built)
    assert (result.status, "choose another --port" in result.err) == (1, True)
    result = cli("serve", "--port", 0, "--data", tmp_path)
    assert (result.status, "no published corpus" in result.err) == (2, True)
    assert cli("serve", "--port", 70000, "--data", built).status == 2
