"""The colours of pictures and graphs."""

INK = "#1f2328"
MUTED = "#656b73"

# A dark ink and a pale tint of it, in hues that keep clear of Magic's five where they can.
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
