"""Cards that shut something off for every player, and the cards that suffer from it."""

import pytest

from decklore.cards.text.hosers import denied_resources, relies_on
from tests.cards.written import card

NO_GRAVEYARDS = "If a card or token would be put into a graveyard from anywhere, exile it instead."
NO_TRIGGERS = "Creatures entering don't cause abilities to trigger."
NO_ARTIFACTS = "Activated abilities of artifacts can't be activated."
CAGE = "Creature cards in graveyards and libraries can't enter the battlefield."


@pytest.mark.parametrize(
    ("hoser", "type_line", "text", "suffers"),
    [
        (NO_GRAVEYARDS, "Creature", "{T}: Return target card from your graveyard to hand.", True),
        (NO_GRAVEYARDS, "Creature", "Whenever another creature dies, draw a card.", True),
        (NO_GRAVEYARDS, "Instant", "Draw a card.\nFlashback {2}{U}", True),
        (NO_GRAVEYARDS, "Instant", "Destroy target creature.", False),
        (CAGE, "Sorcery", "Return target creature from your graveyard to the battlefield.", True),
        (CAGE, "Sorcery", "Return target card from your graveyard to your hand.", False),
        (NO_TRIGGERS, "Creature", "When this creature enters, draw a card.", True),
        (NO_TRIGGERS, "Enchantment", "When this enchantment enters, draw a card.", False),
        (NO_ARTIFACTS, "Artifact", "{T}: Add {C}{C}.", True),
        (NO_ARTIFACTS, "Creature", "{T}: Add {G}.", False),
    ],
)
def test_who_suffers(hoser, type_line, text, suffers):
    [resource] = denied_resources(card("Enchantment", hoser))
    assert relies_on(card(type_line, text), resource) == suffers


@pytest.mark.parametrize(
    ("type_line", "text"),
    [
        ("Enchantment", NO_GRAVEYARDS.replace("a graveyard", "an opponent's graveyard")),
        ("Artifact", NO_ARTIFACTS.replace("artifacts", "artifacts your opponents control")),
        ("Instant", "Players can't gain life this turn."),
    ],
)
def test_what_spares_its_controller_or_passes_denies_nothing(type_line, text):
    assert denied_resources(card(type_line, text)) == ()
