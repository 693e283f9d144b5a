"""What it takes for `mana` to cut a land that the deck already has."""

from decklore.advice.mana import gain_to_cut
from tests.cards.written import ISLAND, deck, fetch, land, leader


def test_an_expensive_or_fetched_land_is_harder_to_cut_however_rare():
    cheap, expensive = (land("", "Land — Island Swamp", price_usd=price) for price in (1, 500))
    lands = [cheap, expensive, ISLAND]
    plain = deck(leader("UB"), lands)
    fetching = deck(leader("UB"), [*lands, fetch("an Island card"), fetch("a Swamp card")])
    assert (
        gain_to_cut(ISLAND, fetching, 0)
        == gain_to_cut(cheap, plain, 0)
        < gain_to_cut(expensive, plain, 0)
        < gain_to_cut(expensive, fetching, 0)
    )
