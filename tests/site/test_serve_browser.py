"""`decklore serve` in a process of its own, and the deck page in Chromium."""

import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

DECK = Path(__file__).parents[2] / "data/examples/demo-deck.txt"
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
