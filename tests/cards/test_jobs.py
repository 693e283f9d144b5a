"""The jobs of cards, and the names of tags."""

import numpy as np
import pytest

from decklore.cards.jobs import Jobs, job_definitions
from decklore.cards.tags import find_tag
from decklore.cards.text import functions
from decklore.cards.text.roles import with_roles
from decklore.errors import InputError
from tests.cards.written import card

OUTLET = {"#free-sac-outlet", "#sacrifice-outlet-creature", "uses a sacrifice"}
ROCK = {"#mana-rock", "#ramp", "adds mana again and again"}
DRAWS = {"draws one again and again", "Permanent"}


def replacements(asked, **others):
    """Return the main job of a card with these marks, and which of `others` can replace it."""
    holders = {}
    for card_id, marks in enumerate([asked, *others.values()]):
        for mark in marks:
            holders.setdefault(mark, []).append(card_id)
    jobs = Jobs(len(others) + 1, holders)
    fits = jobs.can_replace(0, np.arange(1, len(others) + 1))
    return jobs.main_job(0), [name for name, fit in zip(others, fits, strict=True) if fit]


def test_a_cost_can_be_the_main_job():
    found = replacements(OUTLET | ROCK, rock=ROCK, outlet=OUTLET)
    assert found == ("sacrifices creatures at will", ["outlet"])


def test_a_substitute_may_do_the_job_on_the_side():
    assert replacements(ROCK, altar=OUTLET | ROCK, outlet=OUTLET) == ("taps for mana", ["altar"])


def test_a_card_for_one_kind_of_deck_replaces_only_its_like():
    assert replacements(OUTLET, goblin=OUTLET | {"#typal"})[1] == []
    assert replacements(OUTLET | {"#typal"}, goblin=OUTLET | {"#typal"}, any=OUTLET)[1] == [
        "goblin",
        "any",
    ]


def test_tags_overrule_the_text_unless_a_card_is_untagged():
    found = replacements(
        DRAWS | {"#repeatable-draw"},
        gift=DRAWS | {"#repeatable-draw", "#group-hug"},
        misread=DRAWS,
        new=DRAWS | {"untagged"},
    )
    assert found == ("draws again and again", ["new"])


def test_without_a_job_any_card_may_be_offered():
    assert replacements(set(), rock=ROCK) == (None, ["rock"])


def test_every_function_that_a_job_names_is_read_from_some_text():
    effects = [*functions._EFFECTS, "denies lands"]
    causes = [*functions._TRIGGERS, *functions._COSTS]
    timings = ["once", "again and again", *(f"on {cause}" for cause in causes)]
    known = {*effects, *functions._FAMILIES, "untagged", *(f"uses {cause}" for cause in causes)}
    known |= {f"{effect} {timing}" for effect in effects for timing in timings}
    assert {mark for mark in job_definitions().marks if mark[0].islower()} <= known


TAGS = [("sac-outlet", ["sacrifice outlet"]), ("tutor", []), ("search", ["tutor"])]


@pytest.mark.parametrize("name", ["sac-outlet", "Sacrifice Outlets", " sac_outlet "])
def test_a_tag_is_found_by_a_loose_spelling_of_any_of_its_names(name):
    assert find_tag(name, TAGS) == "sac-outlet"


def test_a_tag_s_own_name_beats_another_s_alias():
    assert find_tag("tutors", TAGS) == "tutor"


@pytest.mark.parametrize(
    ("name", "tags", "advice"),
    [
        ("outlet", TAGS, "Did you mean .*sac-outlet"),
        ("", TAGS, "lists them all"),
        ("tutor", [], "crawl scryfall"),
    ],
)
def test_an_unknown_tag_is_refused_with_advice(name, tags, advice):
    with pytest.raises(InputError, match=advice):
        find_tag(name, tags)


def test_other_roles_come_from_tags_or_else_from_the_text():
    texts = {
        "Counter target spell.": ("counterspell",),
        "Search your library for a card, then shuffle.": ("tutor",),
        "Target creature gains hexproof until end of turn.": ("protection",),
        "Return target card from your graveyard to your hand.": ("recursion",),
        "Draw three cards.": (),
    }
    cards = [card("Instant", text, oracle_id=text) for text in texts]
    assert [one.other_roles for one in with_roles(cards, {})] == list(texts.values())
    tags = dict.fromkeys(texts, ("reanimate-creature", "a", "b", "c"))
    assert [one.other_roles for one in with_roles(cards[:2], tags)] == [
        ("recursion",),
        ("tutor", "recursion"),
    ]
