"""The answers of `decklore odds` as text, JSON, CSV or a chart."""

import csv
import sys
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, TypeAlias

from decklore.cli.output import print_json, print_table
from decklore.odds import Answer, Distribution, Fewest
from decklore.store.folder import DataFolder
from decklore.store.outputs import check_output

Result: TypeAlias = Answer | Mapping[int, Answer] | Distribution | Fewest

_LONGEST_FRACTION = 45


class DeckResult(NamedTuple):
    """The result for one deck. `sizes` has the groups that were given as ranges."""

    sizes: dict[str, int]
    result: Result


def show_text(rows: list[DeckResult]) -> None:
    if rows[0].sizes:
        headers, lines = _wide_table(rows)
        cells = [[_cell(value) for value in line] for line in lines]
        print_table([header.replace("_", " ") for header in headers], cells)
    else:
        _print_result(rows[0].result)
    print("\nAssuming:")
    for assumption in _assumptions(rows):
        print(f"- {assumption}")


def show_json(rows: list[DeckResult]) -> None:
    swept = [{"groups": row.sizes, **_json(row.result)} for row in rows if row.sizes]
    print_json(swept or _json(rows[0].result))


def show_csv(rows: list[DeckResult]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    if rows[0].sizes:
        headers, lines = _wide_table(rows)
        # A spreadsheet would run a group name that looks like a formula.
        writer.writerow(f"'{name}" if name[0] in "=+-@" else name for name in headers)
        writer.writerows([getattr(value, "probability", value) for value in line] for line in lines)
    else:
        axis, points = _points(rows[0].result)
        writer.writerow([*filter(None, [axis]), "probability", "low", "high"])
        for point, answer in points.items():
            numbers = [answer.probability, *(answer.interval or ("", ""))]
            writer.writerow([point, *numbers] if axis else numbers)
    for assumption in _assumptions(rows):
        print(assumption, file=sys.stderr)


def plot(rows: list[DeckResult], title: str, path: Path, data: Path) -> None:
    # Only a plot needs matplotlib.
    from decklore.site.odds_plot import draw_odds

    check_output(path, DataFolder(data))
    curves: dict[str, dict[int, Answer]] = {}
    for sizes, result in rows:
        axis, points = _points(result)
        if sizes and not axis:
            (axis, size), *others = sizes.items()
            sizes, points = dict(others), {size: points[0]}
        label = ", ".join(f"{name} = {size}" for name, size in sizes.items())
        curves.setdefault(label, {}).update(points)
    draw_odds(path, title, axis, curves, bars=axis in ("", "cards") and len(curves) == 1)


def _points(result: Result) -> tuple[str, Mapping[int, Answer]]:
    """Return any result as an axis name and the answers along it. A single answer has no name."""
    if isinstance(result, Answer):
        return "", {0: result}
    if isinstance(result, Distribution):
        return "cards", dict(enumerate(result.chances))
    if isinstance(result, Fewest):
        return "copies", result.curve
    return "turn", result


def _headline(result: Result) -> Answer:
    """Return the one answer whose method and assumptions are shown for a whole result."""
    points = _points(result)[1]
    return points[_best(result) if isinstance(result, Fewest) else min(points)]


def _best(result: Fewest) -> int:
    if result.copies is not None:
        return result.copies
    return max(result.curve, key=lambda copies: result.curve[copies].probability)


def _assumptions(rows: list[DeckResult]) -> list[str]:
    first = _headline(rows[0].result).assumptions
    if not rows[0].sizes:
        return list(first)
    # Only the first assumption, the make-up of the deck, differs from row to row.
    rest = dict.fromkeys(line for row in rows for line in _headline(row.result).assumptions[1:])
    return [f"In the first row: {first[0]}", *rest]


def _print_result(result: Result) -> None:
    axis, points = _points(result)
    if isinstance(result, Answer):
        print(f"{_percent(result.probability)} ({_precision(result)})")
    elif isinstance(result, Fewest):
        copies = _best(result)
        verdict = "No number is enough. The best is" if result.copies is None else "The fewest is"
        best = points[copies]
        print(f"{verdict} {copies}, for {_percent(best.probability)} ({_precision(best)}).")
        if fewer := points.get(copies - 1):
            print(f"With {copies - 1} it is {_percent(fewer.probability)}.")
    else:
        cells = [
            (n, _percent(answer.probability), _precision(answer)) for n, answer in points.items()
        ]
        print_table([axis, "chance", ""], cells)
    if isinstance(result, Distribution):
        print(f"\nExpected number: {float(result.mean):.4f}")


def _precision(answer: Answer) -> str:
    if answer.interval:
        return "simulated, 95% interval {} to {}".format(*map(_percent, answer.interval))
    fraction = str(answer.fraction)
    return f"exactly {fraction}" if len(fraction) <= _LONGEST_FRACTION else "exact"


def _percent(chance: float) -> str:
    """Format a chance with two decimals, or with more if it would round to 0% or 100%."""
    gap = 100 * min(chance, 1 - chance)
    decimals = next((n for n in range(2, 12) if not gap or gap * 10**n >= 10), 12)
    return f"{100 * chance:.{decimals}f}%"


_Value: TypeAlias = Answer | float | int | None


def _wide_table(rows: list[DeckResult]) -> tuple[list[str], list[list[_Value]]]:
    """Return the headers and rows of a table that has one row for each deck."""
    columns = [_columns(row.result) for row in rows]
    widest = max(columns, key=len)
    headers = list(widest)
    headers += dict.fromkeys(name for line in columns for name in line if name not in headers)
    # More copies than a deck has is a chance of nothing, not a missing value.
    never = Answer(probability=0.0, fraction=Fraction(0), assumptions=())
    missing = never if isinstance(rows[0].result, Distribution) else None
    lines = [
        [*row.sizes.values(), *(line.get(name, missing) for name in headers)]
        for row, line in zip(rows, columns, strict=True)
    ]
    return [*rows[0].sizes, *headers], lines


def _columns(result: Result) -> dict[str, _Value]:
    if isinstance(result, Answer):
        return {"probability": result}
    if isinstance(result, Distribution):
        chances = {f"exactly_{cards}": chance for cards, chance in enumerate(result.chances)}
        return {**chances, "mean": float(result.mean)}
    if isinstance(result, Fewest):
        enough = None if result.copies is None else _headline(result)
        return {"copies": result.copies, "probability": enough}
    return {f"turn_{turn}": chance for turn, chance in result.items()}


def _cell(value: _Value) -> object:
    if not isinstance(value, Answer):
        return value
    return ("~" if value.interval else "") + _percent(value.probability)


def _json(result: Result) -> dict[str, object]:
    axis, points = _points(result)
    listed = [{axis: point, **_json_chance(answer)} for point, answer in points.items()]
    headline = _headline(result)
    body: dict[str, object]
    if isinstance(result, Answer):
        body = _json_chance(result)
    elif isinstance(result, Distribution):
        mean = None if headline.fraction is None else str(result.mean)
        body = {"distribution": listed, "mean": float(result.mean), "mean_fraction": mean}
    elif isinstance(result, Fewest):
        chance = {"probability": None, "fraction": None} if result.copies is None else {}
        body = {"copies": result.copies, **(chance or _json_chance(headline)), "curve": listed}
    else:
        body = {"turns": listed}
    return {**body, "method": headline.method, "assumptions": headline.assumptions}


def _json_chance(answer: Answer) -> dict[str, object]:
    if answer.interval:
        return {"probability": answer.probability, "fraction": None, "interval": answer.interval}
    return {"probability": answer.probability, "fraction": str(answer.fraction)}
