"""Fast mana, tutors and free interaction."""

import pytest

from decklore.cards.text.power import power_kinds
from tests.cards.written import card

FAST, TUTOR, FREE = ("fast mana",), ("tutor",), ("free interaction",)
PITCH = "You may exile a blue card from your hand rather than pay this spell's mana cost.\n"
FIND = "Search your library for {}, put it into your hand, then shuffle."


@pytest.mark.parametrize(
    ("type_line", "cost", "text", "kinds"),
    [
        ("Artifact", "{1}", "{T}: Add {C}{C}.", FAST),
        ("Artifact", "{2}", "{T}: Add {C}{C}.", ()),
        ("Artifact", "{0}", "Metalcraft — {T}: Add {G}. Activate only if you have three.", FAST),
        ("Artifact", "{0}", "{1}, {T}: Add one mana of any color.", ()),
        ("Artifact", "{1}", "This artifact enters tapped.\n{T}: Add {C}{C}.", ()),
        ("Artifact", "", "Suspend 3—{0}\n{T}: Add {C}{C}.", ()),
        ("Creature — Elf", "{G}", "{T}: Add {G}{G}.", ()),
        ("Creature — Ape", "{2}{R}", "Exile this card from your hand: Add {R}.", FAST),
        ("Instant", "{B}", "Add {B}{B}{B}.", FAST),
        ("Sorcery", "{2}{R}", "Choose one.\n• Add {R} for each card in your hand.", FAST),
        ("Sorcery", "{3}{R}{R}", "Add {R} for each tapped land.", ()),
        ("Land", "", "{T}: Add {C}{C}. This land deals 2 damage to you.", FAST),
        ("Land", "", "{T}: Add {C}{C}. Activate only if you control five or more lands.", ()),
        ("Land", "", "{T}: Add {R} or {G}.", ()),
        ("Sorcery", "{1}{B}", FIND.format("a card"), TUTOR),
        ("Sorcery", "{1}{B}", FIND.format("a nonland card"), TUTOR),
        ("Instant", "{G}", FIND.format("a creature card"), TUTOR),
        ("Sorcery", "{G}", FIND.format("a basic land card"), ()),
        ("Sorcery", "{G}", FIND.format("up to two Forest cards"), ()),
        ("Creature — Bird", "{W}", FIND.format("a card named Hawk"), ()),
        ("Instant", "{U}{U}", "Counter target spell.\nTransmute {1}{U}{U}", TUTOR),
        ("Instant", "{3}{U}{U}", f"{PITCH}Counter target spell.", FREE),
        ("Instant", "{3}{U}{U}", f"{PITCH}Draw two cards.", ()),
        ("Sorcery", "{3}{U}{U}", f"{PITCH}Destroy target creature.", ()),
        ("Instant", "{U/P}", "Counter target spell with mana value 1.", FREE),
        ("Instant", "{U}{U}", "Counter target spell.", ()),
        (
            "Instant",
            "{2}{U}",
            "You may pay {U} rather than pay this spell's mana cost.\nCounter target spell.",
            (),
        ),
    ],
)
def test_a_card_s_kinds_are_read_from_its_text_and_cost(type_line, cost, text, kinds):
    assert power_kinds(card(type_line, text, cost)) == kinds
