"""`decklore serve` in a process of its own, and the deck page in Chromium and Firefox."""

import re
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

DECK = Path(__file__).parents[2] / "data/examples/demo-deck.txt"
COMMANDER = "Morwen, Queen of Feasts"
PLACE = "document.activeElement.getBoundingClientRect().top"


@pytest.fixture(scope="module")
def address(browser, command, built):
    arguments = [*command, "serve", "--port", "0", "--data", built]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, **pipes) as server:
        yield server.stdout.readline().strip()
        server.send_signal(signal.SIGINT)
        messages = server.communicate(timeout=30)[1]
    assert server.returncode == 0
    assert messages.endswith("stops the server.\nStopped.\n")


@pytest.fixture
def page(browser, address):
    """A tab on the deck page. The test fails if a script throws."""
    page, problems = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.on("pageerror", lambda error: problems.append(error.stack))
    # Games that no test looks at would only slow the server down.
    page.route("**/deck-goldfish.html", lambda route: route.fulfill(body=""))
    page.goto(address)
    yield page
    page.close()
    assert problems == []


def settle(page):
    page.wait_for_selector("#deck:not([aria-busy])")


def press(page, selector, **typed):
    for field, text in typed.items():
        page.fill(f"#{field}", text)
    page.click(selector)
    settle(page)


def listed(page):
    return page.locator(".decklist a").all_inner_texts()


def dollars(text):
    return [float(amount) for amount in re.findall(r"\$(\d+\.\d\d)", text)]


def test_the_deck_and_its_choices_are_there_by_any_route(page):
    press(page, "#check-button", text=DECK.read_text())
    page.click("a[href='#list']")
    press(page, "#swaps-take-0")
    choices = page.inner_text("#choices")
    page.fill("#budget", "12")

    def open_a_card():
        page.click(".decklist a >> nth=3")
        page.wait_for_url("**/card.html?*")

    for steps in (
        [page.reload],
        [page.go_back, page.reload],
        [open_a_card, page.go_back],
        [open_a_card, lambda: page.click("nav >> text=Your deck")],
    ):
        for step in steps:
            step()
        expect(page.locator("#choices")).to_have_text(choices, use_inner_text=True)
        expect(page.locator("#budget")).to_have_value("12")

    page.unroute("**/deck-goldfish.html")
    press(page, "#apply")
    page.click("a[href='#mana']")
    expect(page.locator("#goldfish figure")).to_have_count(2)
    expect(page.locator("#goldfish polyline.before")).to_have_count(2)


def test_a_brew_keeps_its_choices_and_says_how_far_it_is_over(page, address):
    page.goto(f"{address}?{urlencode({'brew': COMMANDER, 'budget': 50})}")
    spent = dollars(page.inner_text("#spent"))[0]
    press(page, "#apply", budget="20")
    assert dollars(page.inner_text("#spent")) == [spent, round(spent - 20, 2)]
    expect(page.locator("#over-budget")).to_contain_text(f"${spent - 20:.2f} more than your budget")

    press(page, "#brew-again", budget="500")
    better = listed(page)
    press(page, "#brew-again", budget="25")
    press(page, "#apply", budget="500")
    offered = page.locator("#swaps .in a").all_inner_texts()
    at = next(at for at, name in enumerate(offered) if name in better)
    press(page, f"#swaps-refuse-{at}")
    page.reload()
    press(page, "#brew-again")
    assert offered[at] not in listed(page)
    expect(page.locator("#choices")).to_contain_text(f"Refused {offered[at]}")

    page.select_option("#bracket", "1")
    press(page, "#edit summary")
    press(
        page, "#check-button", text=DECK.read_text() + "1 Crimson Covenant\n1 Leech King's Chalice"
    )
    lowest = int(re.search(r"Bracket (\d)", page.inner_text("#about"))[1])
    expect(page.locator("#over-bracket")).to_contain_text(f"{lowest - 1} above your bracket 1")


def test_plans_past_the_budget_say_what_to_undo(page):
    press(page, "#check-button", text=DECK.read_text())
    prices = []
    for _ in range(2):
        prices += dollars(page.locator("li:has(#add-0) .price").inner_text())
        press(page, "#add-0")
    last, first = page.locator("#choices a").all_inner_texts()
    press(page, "#apply", budget=f"{sum(prices) - 0.01:.2f}")
    expect(page.locator("#error")).to_be_hidden()
    expect(page.locator("#lands")).to_be_visible()
    assert first in page.locator("#swaps .in a").all_text_contents()
    expect(page.locator(".unplanned")).to_contain_text(f"{last} is not in the plan")
    expect(page.locator(".unplanned")).to_contain_text("Raise the budget by $0.01")
    press(page, ".unplanned button")
    assert page.locator("#choices a").all_inner_texts() == [first]


def test_a_short_file_with_printings_is_filled_and_copied(page):
    lines = [f"{line} (ABC) 7 #Mine" for line in DECK.read_text().splitlines()[4:]]
    lines[40:42] = [f"1 {COMMANDER} (ABC) 1"]
    page.fill("#commander", COMMANDER)
    file = {"name": "deck.txt", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}
    page.set_input_files("#file", file)
    expect(page.locator("h1")).to_contain_text(COMMANDER)
    expect(page.locator("#commander")).to_have_value(COMMANDER)

    add, cut = page.locator("#swaps .swap").first.locator("a").all_inner_texts()
    press(page, "#swaps-take-0")
    short = listed(page)
    press(page, "#fill")
    expect(page.locator(".verdict")).to_contain_text("Legal")
    bought = {*listed(page)} - {*short}
    assert {*page.locator("#choices small a").all_inner_texts()} >= bought != set()
    expect(page.locator("#choices")).to_contain_text(f"Took {add} for {cut}")
    press(page, "#undo-0")
    assert listed(page) == short

    page.click("#choices [data-copy]")
    copied = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert {*lines} - {*copied} == {f"1 {cut} (ABC) 7 #Mine"}
    assert f"1 {add}" in copied


def test_neither_a_mistake_nor_impatience_loses_anything(page):
    cards = DECK.read_text().partition("Deck\n")[2]
    press(page, "#check-button", text=f"{cards}\n1 {COMMANDER}")
    assert "--commander" not in page.inner_text("#deck")
    page.click("#problems >> text=the Commander field")
    expect(page.locator("#commander")).to_be_focused()

    before = listed(page)
    picture = {"name": "cat.png", "mimeType": "image/png", "buffer": b"\x89PNG\r\n" + bytes(99)}
    page.set_input_files("#file", picture)
    expect(page.locator("#error")).to_contain_text("cat.png")
    press(page, "#brew-button", brew="Nobody At All")
    expect(page.locator("#error")).to_contain_text("No card is named")
    assert listed(page) == before != []

    held = []
    page.route("**/deck.html", lambda route: held.append(route), times=1)
    page.click("#swaps-take-0")
    page.click("#swaps-take-1")
    expect(page.locator("#working")).to_contain_text("Choose again")
    page.fill("#budget", "77")
    page.keyboard.press("Enter")
    held[0].continue_()
    expect(page.locator("#spent")).to_contain_text("left")
    assert sum(dollars(page.inner_text("#spent"))) == pytest.approx(77)
    expect(page.locator("#budget")).to_be_focused()
    expect(page.locator("#choices li")).to_have_count(1)


@pytest.fixture
def firefox(tmp_path):
    """Debian's Firefox lacks commands that Playwright needs, so Mozilla's own driver runs it."""
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("needs firefox-esr on PATH")
    driver = pytest.importorskip("marionette_driver.marionette")
    firefox = driver.Marionette(
        bin=program,
        port=0,
        headless=True,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
        prefs={"network.dns.disabled": True},
    )
    firefox.start_session()
    firefox.timeout.implicit = 15
    yield firefox
    firefox.quit(in_app=False)
    firefox.cleanup()


def test_back_and_reload_keep_the_deck_in_firefox(address, firefox):
    def find(selector):
        return firefox.find_element("css selector", selector)

    firefox.navigate(f"{address}?{urlencode({'brew': COMMANDER, 'budget': 25})}")
    find("#budget").clear()
    find("#budget").send_keys("500")
    find("#apply").click()
    find("#deck:not([aria-busy]) #swaps-take-0").click()
    choices = find("#choices").text
    assert "Took" in choices

    find("a[href='#list']").click()
    firefox.refresh()
    assert find("#choices").text == choices
    find(".decklist a").click()
    assert "card.html" in firefox.get_url()
    firefox.go_back()
    assert find("#choices").text == choices

    # A later visit moves on, and Back must not show the page as Firefox kept it.
    find(".decklist a").click()
    find("nav a[href$='deck.html']").click()
    find("#swaps-refuse-0").click()
    find("#undo-1")
    firefox.go_back()
    firefox.go_back()
    assert "Refused" in find("#choices:has(#undo-1)").text


def test_a_deck_is_improved_by_keyboard_on_a_phone(browser, address, cli, built, tmp_path):
    page = browser.new_page(
        viewport={"width": 360, "height": 700}, permissions=["clipboard-read", "clipboard-write"]
    )
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.goto(address)
    page.fill("#brew", "morw")
    expect(page.locator("#commanders option").first).to_have_text("Morwen, Queen of Feasts")

    dropped = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'd')); return d }",
        DECK.read_text(),
    )
    page.dispatch_event("#text", "drop", {"dataTransfer": dropped})
    expect(page.locator("h1")).to_be_focused()
    page.fill("#budget", "30")
    page.keyboard.press("Enter")
    expect(page.locator("#spent")).to_contain_text("$30.00 left")
    expect(page.locator("#budget")).to_be_focused()

    add, cut = page.locator("#swaps .swap").nth(3).locator("a").all_inner_texts()
    page.focus("#swaps-take-3")
    place = page.evaluate(PLACE)
    page.keyboard.press("Enter")
    expect(page.locator("#choices")).to_contain_text(f"Took {add} for {cut}")
    expect(page.locator("#swaps-take-3")).to_be_focused()
    assert page.evaluate(PLACE) == pytest.approx(place, abs=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.reload()
    page.press("#choices [data-copy]", "Enter")
    expect(page.locator("#choices [data-copy]")).to_have_text("Copied")
    copied = tmp_path / "copied.txt"
    copied.write_text(page.evaluate("navigator.clipboard.readText()"))
    verdict = cli("check", copied, "--json", "--data", built).json
    assert (verdict["valid"], add in verdict["cards"]) == (True, True)
    assert problems == []
    page.close()


def test_the_page_works_without_javascript(browser, address):
    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    page.set_input_files("#file", DECK)
    page.click("[value=check]")
    page.click("#swaps-take-0")
    expect(page.locator("#choices")).to_contain_text("Took")
    assert page.url.endswith("#swaps")
    page.close()
