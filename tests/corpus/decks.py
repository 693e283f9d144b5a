MORWEN = "Morwen, Queen of Feasts"


def changed(cards, more):
    """The deck with more cards in the place of Swamps."""
    new = [name for name in more if name not in cards]
    return cards | dict.fromkeys(new, 1) | {"Swamp": cards["Swamp"] - len(new)}


def as_file(path, commander, cards):
    lines = [f"{copies} {name}" for name, copies in cards.items() if name != commander]
    path.write_text("\n".join(["Commander", f"1 {commander}", "", "Deck", *lines]))
    return path
