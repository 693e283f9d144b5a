"""Places in a tournament, as sites write them."""

import re

_ORDINAL = r"([1-9]\d{0,5})(?:st|nd|rd|th)?"
_PLACES = re.compile(rf"(?i)\s*{_ORDINAL}(?:\s*[-–]\s*{_ORDINAL})?(?: place)?\s*")


def parse_places(result: str) -> tuple[int | None, int | None]:
    """The place in `2` or `2nd`, or both ends of `5-8`. A record such as `4-1` is no place."""
    places = _PLACES.fullmatch(result)
    if not places or (places[2] and int(places[2]) <= int(places[1])):
        return None, None
    return int(places[1]), int(places[2]) if places[2] else None
