"""The site in headless Chromium, opened from disk."""

import json
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import decklore
from decklore.site.report.lookups import pack
from tests.site.browsing import BANNED, HOSTILE

CARD, PARTNER, COMMANDER = "Crimson Covenant", "Leech King's Chalice", "Morwen, Queen of Feasts"
DECKLESS = "Ysolde, Keeper of Graves"


def query(folder, sql):
    with decklore.open(folder.root) as corpus:
        return corpus.sql(sql).rows()


def test_a_cards_page_gives_what_the_command_gives(visitor, demo, cli):
    answer = cli("card", CARD, "--json", "--data", demo.root).json
    page = visitor.open(demo, "card.html", name=CARD)
    assert page.locator(".stats dd").all_inner_texts() == [
        f"{answer['decks']:,}",
        f"{answer['share']:.1%}",
        f"{answer['edhrec_decks']:,}",
        f"{answer['edhrec_share']:.1%}",
        f"{answer['quality']:.2f}",
    ]
    assert f"${answer['price']:.2f}" in page.inner_text(".box.card")
    partners = cli("card", CARD, "--limit", 99, "--json", "--data", demo.root).json["partners"]
    assert len(partners) == 20
    assert visitor.column("Partners", "Card") == [row["card"] for row in partners]
    for header, write in {"Similarity": "{score:.2f}", "Price": "${price:.2f}"}.items():
        assert visitor.column("Substitutes", header) == [
            write.format(**row) if row["price"] or header != "Price" else ""
            for row in answer["substitutes"]
        ]
    assert visitor.column("Top commanders", "Inclusion") == [
        "{inclusion:.1%} {decks:,} of {eligible_decks:,}".format(**row)
        + (" on EDHREC" if row["rests_on"] == "edhrec" else "")
        for row in answer["commanders"]
    ]
    assert visitor.column("Top commanders", "At least") == [
        f"{row['inclusion_low']:.1%}" for row in answer["commanders"]
    ]
    [(decks,)] = query(
        demo,
        "select count(*) from deck_combos join decks using (deck_id) "
        "where combo_id = '1-2' and format = 'commander'",
    )
    assert visitor.column("Combos", "Decks")[0] == str(decks)
    assert "Needs: You have a way to gain life." in visitor.box("Combos").inner_text()
    trend = answer["trend"]
    assert (
        f"({trend['recent_decks']} of {trend['recent_eligible_decks']} decks) "
        f"from {trend['since']} to {trend['until']}"
    ) in page.inner_text("main")
    assert page.locator(".chart rect").count() == len(answer["history"])


def test_a_commanders_page_gives_what_the_command_gives(visitor, demo, cli):
    def answer(name, format):
        options = ("--format", format, "--limit", 40, "--json", "--data", demo.root)
        return cli("commander", name, *options).json

    [(name,)] = query(demo, "select min(commander) from commander_builds where share < 0.5")
    page, casual = visitor.open(demo, "commander.html", name=name), answer(name, "commander")
    assert visitor.column("Most played", "Card") == [pick["card"] for pick in casual["cards"]]
    assert visitor.column("Most played", "Inclusion") == [
        "{inclusion:.1%} {decks:,} of {eligible_decks:,}".format(**pick) for pick in casual["cards"]
    ]
    assert [float(cell) for cell in visitor.column("Highest synergy", "Synergy")] == [
        round(100 * pick["synergy"], 1) for pick in casual["synergy_cards"]
    ]
    assert visitor.column("Counts", "Role") == [norm["role"] for norm in casual["norms"]]
    builds = visitor.column("Distinct builds", "Decks")
    assert len(builds) == len(casual["builds"]) + 1
    assert sum(map(int, builds)) == casual["decks"] - casual["near_precons"]

    visitor.open(demo, "commander.html", name=COMMANDER)
    page.get_by_role("link", name="cEDH").click()
    expect(page.locator(".tabs [aria-current]")).to_contain_text("cEDH")
    results = answer(COMMANDER, "cedh")["results"]
    assert f"won {results['wins']}," in visitor.column("Tournament results", "Measure")[0]
    assert visitor.column("Tournament results", "Rate")[0] == (
        "{win_rate:.1%} {win_rate_low:.1%} to {win_rate_high:.1%}".format(**results)
    )


def test_a_commander_played_in_pairs_has_one_count_and_a_pairs_deck(visitor, demo, cli):
    [(name,)] = query(
        demo,
        "select min(name) from decks, unnest(string_split(commander, ' + ')) as members (name) "
        "where format = 'commander' and name not in (select commander from decks) "
        "and name not in (select commander from edhrec_commanders where decks > 0)",
    )
    answer = cli("commander", name, "--json", "--data", demo.root).json
    usual = max(answer["pairings"], key=lambda pair: (pair["edhrec_decks"], pair["decks"]))
    pair = cli("commander", *usual["commander"].split(" + "), "--json", "--data", demo.root).json
    assert answer["usual_pair"] == pair["commander"]
    assert answer["average_deck"] == pair["average_deck"]
    for count in ("decks", "edhrec_decks"):
        assert answer[count] == sum(pair[count] for pair in answer["pairings"])

    page = visitor.open(demo, "commander.html", name=name)
    count = f"{max(answer['decks'], answer['edhrec_decks']):,}"
    assert count in page.locator(".stats dd").all_inner_texts()
    assert page.inner_text(".tabs [aria-current] small") == f"{count} decks"
    assert pair["commander"] in page.inner_text(".caution")
    leaders = page.locator(".decklist ul").first.locator("a").all_inner_texts()
    assert leaders == pair["commander"].split(" + ")
    assert page.get_attribute("[data-copy]", "data-copy") in (
        cli("commander", name, "--data", demo.root).out
    )


def test_a_copied_or_selected_deck_reads_back_through_check(visitor, demo, built, cli, tmp_path):
    [(pair,)] = query(
        demo,
        "select min(commander) from average_decks where commander like '% + %' "
        "and format = 'commander'",
    )

    def copy_selection(selector):
        page.locator(selector).evaluate("part => getSelection().selectAllChildren(part)")
        page.keyboard.press("ControlOrMeta+c")
        return page.evaluate("navigator.clipboard.readText()")

    for name in (DECKLESS, pair):
        page = visitor.open(demo, "commander.html", name=name)
        page.get_by_role("button", name="Copy the list").press("Enter")
        expect(page.locator("[data-copy]")).to_have_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copy_selection(".decklist") == copied
        lands = copy_selection(".decklist ul:last-child").splitlines()
        assert lands
        assert set(lands) < set(copied.splitlines())

        answer = cli("commander", *name.split(" + "), "--json", "--data", demo.root).json
        assert page.locator(".basis").count() == (answer["rests_on"] == "edhrec")
        (tmp_path / "deck.txt").write_text(copied, encoding="utf-8")
        result = cli("check", tmp_path / "deck.txt", "--json", "--data", built)
        assert (result.status, sorted(result.json["commanders"])) == (0, name.split(" + "))
        assert result.json["cards"] == {s["card"]: s["quantity"] for s in answer["average_deck"]}
        assert f"${result.json['price']:,.2f}" in page.inner_text(".actions")


def test_search_forgives_typos_and_knows_colours_and_commanders(visitor, demo):
    page = visitor.open(demo, "index.html")
    for text, first in {
        "covenant CRIMSON": [CARD, "card"],
        "crimsoncovenant": [CARD, "card"],
        "crimsn covenant": [CARD, "card"],
        "covneant crimson": [CARD, "card"],
        "morwen": [COMMANDER, "commander"],
        COMMANDER: [COMMANDER, "commander"],
        "ysolde": [DECKLESS, "commander"],
        "dimri": ["Dimir", "colours"],
        "bu": ["Dimir", "colours"],
        "black/blue": ["Dimir", "colours"],
        "mono black": ["Mono-black", "colours"],
    }.items():
        assert page.evaluate("t => search(t).then(([m]) => [m.name, m.kind])", text) == first
    assert page.evaluate("search('qqqqq zzzz')") == []

    rivals = [
        {"name": "Orza", "kind": "card", "weight": 0, "isUnplayable": True},
        {"name": "Orza's Tower", "kind": "card", "weight": 900},
        {"name": "Orza, the Maker", "kind": "commander", "weight": 100},
        {"name": "Glimmering Pool", "kind": "card", "weight": 900},
        {"name": "Meran of the Fen", "kind": "commander", "weight": 100},
    ]
    best = "([all, t]) => closest(all.map(one => ({...one, key: fold(one.name)})), t)[0].name"
    for text, name in {
        "orza": "Orza, the Maker",
        "orzas": "Orza's Tower",
        "merin": "Meran of the Fen",
    }.items():
        assert page.evaluate(best, [rivals, text]) == name

    page.fill("#search input", COMMANDER)
    expect(page.locator("#matches [aria-selected=true] small")).to_have_text("commander")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".crumbs")).to_contain_text("Card")
    visitor.search("dimir")
    assert page.url.endswith("/commander/UB.html")


def test_search_recovers_from_a_dropped_request(visitor, demo):
    page = visitor.open(demo, "index.html")
    page.route("**/index.js", lambda route: route.abort())
    page.fill("#search input", CARD)
    expect(page.locator("#matches")).to_contain_text("Could not load")
    page.unroute("**/index.js")
    visitor.problems.clear()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text(CARD)


def test_a_name_opens_in_a_format_that_plays_it(visitor, demo):
    [(card,)] = query(
        demo,
        "select min(card) from card_shares "
        "where card not in (select card from card_shares where format = 'duel')",
    )
    page = visitor.open(demo, "card.html", name=card, format="duel")
    assert "Duel" not in page.inner_text(".tabs")
    assert "No Duel Commander deck here has it" in page.inner_text(".caution")


def test_a_banned_commander_is_marked_wherever_it_is_named(visitor, hostile):
    page = visitor.open(hostile, "commander.html", name=BANNED)
    assert page.inner_text(".hero .banned") == "banned in Commander"
    for path, asked in {
        "index.html": {},
        "commander/B.html": {},
        "card.html": {"name": "Sunstone Ring"},
    }.items():
        visitor.open(hostile, path, **asked)
        marked = page.locator("td:has(.banned) a[href*='commander.html']").all_text_contents()
        assert set(marked) == {BANNED}


def test_tables_sort_unfold_and_filter_by_keyboard(visitor, demo):
    page = visitor.open(demo, "commander/B.html")
    title = "The most played cards"
    box = visitor.box(title)

    def prices():
        return [float(cell[1:]) for cell in visitor.column(title, "Price") if cell]

    for is_falling in (True, False):
        box.get_by_role("button", name="Price").press("Enter")
        assert prices() == sorted(prices(), reverse=is_falling)
        assert box.locator("tbody tr:visible").count() == 10
    expect(box.locator("[aria-sort=ascending]")).to_have_text("Price")
    box.get_by_role("button", name="Show all 50").press("Enter")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == visitor.column(title, "Card")[10]

    visitor.open(demo, "commander/commanders.html")
    page.fill(".filter", "golgari ysol")
    assert page.locator("tbody tr:visible a").all_inner_texts() == [DECKLESS]
    golgari = page.locator("tbody tr:has(.pips[aria-label=Golgari]) a").all_text_contents()
    for text, names in {
        "bg ysol": [DECKLESS],
        "qqq": [],
        "black green": golgari,
        "Green/Black": golgari,
        "bg": golgari,
    }.items():
        page.fill(".filter", text)
        assert page.locator("tbody tr:visible a").all_inner_texts() == names
    page.reload()
    expect(page.locator(".filter")).to_have_value("bg")
    assert page.locator("tbody tr:visible a").all_inner_texts() == golgari


def test_a_table_is_as_it_was_left_after_going_back(visitor, demo):
    for path, asked, title in [
        ("commander/B.html", {}, "The most played cards"),
        ("commander.html", {"name": COMMANDER}, "Most played"),
    ]:
        page, box = visitor.open(demo, path, **asked), visitor.box(title)
        box.get_by_role("button", name="Price").click()
        box.get_by_role("button", name="Show all").click()
        links = box.locator("tbody tr:visible a")
        names, opened = links.all_inner_texts(), links.nth(30)
        opened.focus()
        place, address = opened.bounding_box()["y"], page.url
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text(names[30])
        page.go_back()
        expect(opened).to_be_focused()
        assert links.all_inner_texts() == names
        assert abs(opened.bounding_box()["y"] - place) <= 1
        assert page.url == address

        page.goto("about:blank")
        page.goto(address)
        expect(links).to_have_text(names)
        expect(box.locator("[aria-sort=descending]")).to_have_text("Price")


def test_results_sort_by_their_shrunk_rates(visitor, demo):
    page = visitor.open(demo, "cedh/commanders.html")
    for header, rate in {"Won": "win_rate", "Top quarter": "top_quarter_rate"}.items():
        page.get_by_role("button", name=header).click()
        rates = dict(
            query(
                demo,
                f"select commander, round(shrunk_{rate}, 6) from commander_results "
                f"where format = 'cedh' and {rate} is not null",
            )
        )
        names = page.locator("tbody a").all_text_contents()[: len(rates)]
        assert [rates[name] for name in names] == sorted(rates.values(), reverse=True)


def test_the_graphs_choice_is_in_the_address_and_works_by_keyboard(visitor, demo):
    page = visitor.open(demo, "commander/B.html")
    details, title = page.locator("#details"), page.locator("#details h3 a")
    page.fill("#find input", "leech kings")
    page.keyboard.press("Enter")
    expect(title).to_have_text(PARTNER)
    expect(details).to_be_focused()
    assert "opponent loses life" in details.inner_text()
    details.locator("td a").first.press("Enter")
    expect(title).to_have_text(CARD)
    expect(details).to_be_focused()
    page.reload()
    expect(title).to_have_text(CARD)
    page.go_back()
    expect(title).to_have_text(PARTNER)
    page.keyboard.press("Escape")
    expect(details).to_be_hidden()
    expect(page.locator("#find input")).to_be_focused()
    assert urlsplit(page.url).fragment == ""

    # The added card is not in the graph, but its name begins that of one that is.
    added = {"kind": "card", "name": "Leech King", "key": "leech king", "weight": 1}
    page.evaluate("card => searchEntries().then(all => all.push(card))", added)
    [(green,)] = query(demo, "select min(name) from cards where identity = 'G'")
    for text, name in {"leech king": "Leech King", green[:-1] + "x": green}.items():
        page.fill("#find input", text)
        page.keyboard.press("Enter")
        expect(page.locator("#not-drawn")).to_have_text(f"{name} is not in this graph.")
        expect(details).to_be_hidden()

    while not page.locator("svg.far").count():
        page.set_viewport_size({"width": 500, "height": 400})
        page.click("#zoom-out")
    page.locator(".veils > g").first.click()
    expect(page.locator("svg.far")).to_have_count(0)
    assert urlsplit(page.url).fragment == f"community={page.input_value('#community')}"
    label = page.locator(".labels > g", has_text="Carrion").first
    label.click()
    expect(title).to_have_text(card := label.get_attribute("data-name"))
    assert CARD in page.text_content("#folded")
    page.get_by_role("link", name="Duel Commander", exact=True).press("Enter")
    expect(page.locator("#details:visible h3 a, #not-drawn:visible a")).to_have_text(card)
    assert "/duel/B.html#" in page.url


def test_hostile_names_stay_text_and_fit_a_phone(phone, hostile):
    card, page = HOSTILE[CARD], phone.page

    def shows(*texts):
        assert page.locator("#injected").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return all(text in page.inner_text("body") for text in texts)

    phone.open(hostile, "index.html")
    assert shows(HOSTILE["a source"], HOSTILE["no card"], HOSTILE[COMMANDER], "have no dates")
    phone.open(hostile, "commander/B.html")
    page.fill("#find input", card)
    page.keyboard.press("Enter")
    expect(page.locator("#details")).to_be_in_viewport(ratio=1)
    assert shows(card, HOSTILE["Whenever you gain life"])
    scryfall = urlsplit(page.get_attribute("#details a[href*=scryfall]", "href"))
    assert (scryfall.scheme, scryfall.netloc) == ("https", "scryfall.com")
    assert list(parse_qs(scryfall.query)) == ["q"]

    phone.search("__proto__")
    assert shows("__proto__", card)
    page.get_by_role("link", name=card).first.tap()
    expect(page.locator("h1")).to_contain_text(card)
    phone.open(hostile, "commander.html", name=HOSTILE[COMMANDER], format="constructor")
    assert shows(HOSTILE[COMMANDER], "Average deck")
    phone.open(hostile, "card.html", name=HOSTILE["no card"])
    assert shows("Not found", HOSTILE["no card"])


def test_tournament_and_card_pages_fit_a_phone(phone, demo):
    def fits():
        overflows = "all => all.some(table => table.scrollWidth > table.clientWidth)"
        is_cut = page.locator(".scroll").evaluate_all(overflows)
        return not is_cut and page.evaluate("document.documentElement.scrollWidth") <= 360

    page = phone.open(demo, "card.html", name=CARD)
    assert fits()
    partners = phone.box("Partners")
    partners.get_by_role("button", name="Show all 20").tap()
    expect(partners.locator("tbody tr:visible")).to_have_count(20)

    for path, asked in {
        "cedh/index.html": {},
        "cedh/commanders.html": {},
        "commander.html": {"name": COMMANDER, "format": "cedh"},
    }.items():
        page = phone.open(demo, path, **asked)
        assert "top quarter" in page.inner_text("main").lower()
        assert fits()


def test_pictures_wait_for_the_readers_choice(phone, hostile):
    page, card = phone.page, HOSTILE[CARD]
    with decklore.open(hostile.root) as corpus:
        names = corpus.sql("select name from cards order by card_id")["name"]
    ids = json.dumps(["ab-12" if name == card else None for name in names])
    printings = f'deliver("{pack(ids.encode())}")'
    page.route("**/data/*/pictures-*.js", lambda route: route.fulfill(body=printings))
    phone.open(hostile, "card.html", name=card)
    partner = phone.box("Partners").get_by_role("link", name="__proto__")
    partner.hover()
    page.wait_for_timeout(300)
    assert phone.requests == []

    page.get_by_label("Pictures").check()
    expect(page.locator(".box.card img")).to_be_visible()
    assert phone.requests == ["https://cards.scryfall.io/normal/front/a/b/ab-12.jpg"]
    partner.hover()
    expect(page.locator("#preview img")).to_be_in_viewport(ratio=1)
    assert parse_qs(urlsplit(phone.requests[-1]).query)["exact"] == ["__proto__"]

    page.mouse.move(0, 0)
    page.reload()
    partner.tap()
    page.locator("#preview img").tap()
    expect(page.locator("h1")).to_contain_text("__proto__")
    expect(page.locator(".box.card img")).to_be_visible()
    page.get_by_label("Pictures").uncheck()
    expect(page.locator("img:visible")).to_have_count(0)
    phone.requests.clear()


def test_a_corpus_without_decks_still_knows_its_cards(visitor, empty):
    page = visitor.open(empty, "index.html")
    assert "No decks yet" in page.inner_text("main")
    visitor.search("seance mirror")
    assert page.inner_text("h1").startswith("Séance Mirror")
    assert "No deck here plays it" in page.inner_text("main")


def test_commanders_of_both_kinds_of_evidence_are_listed_as_the_command_does(visitor, demo):
    mixed = (
        "select card from internal.commander_rates where format = 'commander' group by card "
        "having count(distinct rests_on) = 2 order by count(*) desc, card"
    )
    cards = [card for (card,) in query(demo, mixed)]
    with decklore.open(demo.root) as corpus:
        answers = [corpus.card(card) for card in cards[:: len(cards) // 5]]
    assert "both" in {answer["rests_on"] for answer in answers}
    for answer in answers:
        visitor.open(demo, "card.html", name=answer["card"], format="commander")
        listed = [row["commander"] for row in answer["commanders"]]
        assert visitor.column("Top commanders", "Commander") == listed
