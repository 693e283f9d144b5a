"""Measures, shortens and wraps card names so that they fit a width.

They are measured in DejaVu Sans, which matplotlib draws with and which is wider than the usual
fonts of browsers, so what fits here fits there.
"""

from functools import cache
from itertools import repeat

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import LoadFlags

FONT = "DejaVu Sans"


def text_width(text: str, size: float, *, bold: bool = False) -> float:
    return size * sum(map(_advance, text, repeat(bold)))


def shorten(text: str, size: float, width: float, *, bold: bool = False) -> str:
    if text_width(text, size, bold=bold) <= width:
        return text
    # No character that shows is narrower than a fifth of the size.
    text = text[: int(5 * width / size)]
    while text and text_width(f"{text}…", size, bold=bold) > width:
        text = text[:-1]
    return f"{text.rstrip()}…"


def wrap(text: str, size: float, width: float, most_lines: int) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most_lines or text_width(f"{lines[-1]} {word}", size) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [shorten(line, size, width) for line in lines] or [""]


@cache
def _advance(character: str, bold: bool) -> float:
    """Return a character's width as a share of the font size, or 1 if the font lacks it."""
    font = get_font(findfont(FontProperties(family=FONT, weight="bold" if bold else "normal")))
    if not font.get_char_index(ord(character)):
        return 1.0
    font.set_size(100, 72)
    return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
