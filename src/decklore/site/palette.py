"""The colours of pictures and charts."""

INK = "#1f2328"
MUTED = "#656b73"

MANA = {
    "W": "#f5e9b8",
    "U": "#8fc1ec",
    "B": "#aaa0ab",
    "R": "#f0a085",
    "G": "#93cfa4",
    "C": "#d9d6d2",
}
"""Magic's colours. They stand for nothing else, and always come with a letter or a name."""

# A dark ink and a pale tint of it, in hues that keep clear of the five above where they can.
_COMMUNITIES = (
    ("#6d3fb0", "#f0e9fa"),
    ("#0b7078", "#e0f3f4"),
    ("#a1540a", "#fcefdd"),
    ("#ad2e72", "#fbe8f2"),
    ("#3c4fb5", "#e8ebfb"),
    ("#5f6c0e", "#f1f4d9"),
    ("#7a4f3b", "#f4ebe5"),
    ("#48606f", "#e8eff3"),
    ("#8f2d9c", "#f8e8fa"),
)


def community_colours(number: int) -> tuple[str, str]:
    return _COMMUNITIES[number % len(_COMMUNITIES)]
