"""The lines that lead a plan from `advise` or `mana`: what its swaps buy in goldfish games."""

from decklore.cli.output import say
from decklore.goldfish.compare import PlanGain


def print_plan_gain(gain: PlanGain | None, *, has_swaps: bool) -> None:
    if gain is None:
        return
    for one in gain.commanders:
        name = one.commander if gain.commanders[1:] else "Commander"
        before, after = one.before[one.turn - 1], one.after[one.turn - 1]
        change = f" → {after:.0%}" if has_swaps else ""
        say(f"{name} by turn {one.turn}: {before:.0%}{change}", "bold")
    shuffles = ", on the same shuffles before and after" if has_swaps else ""
    say(f"From {gain.games:,} goldfish games with ramp and mulligans{shuffles}.")
