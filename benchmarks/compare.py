"""How often a comparison reports a change that is not there, and finds one that is.

    python benchmarks/compare.py [TRIALS]

Players keep a list for several events. Between the two sides the commanders' shares are shuffled,
and each commander plays each card at an unchanged rate, except for one planted card.
"""

import sys

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.matrix import DeckMatrix
from decklore.measures.metagame.compare import Side, compare

COMMANDERS, CARDS = 40, 600
POPULARITY = 1 / np.arange(1, COMMANDERS + 1) / (1 / np.arange(1, COMMANDERS + 1)).sum()
RETURN_CHANCE = 0.6
"""The chance that a player brings the same list to one more event."""
PLANTED, PLANTED_RATES = 0, (0.3, 0.5)
NO_THEMES = pl.DataFrame(schema={"deck_id": pl.Int64, "theme": pl.String})


def side(players: int, shares: np.ndarray, rates: np.ndarray, random: np.random.Generator) -> Side:
    """Simulate players whose commanders have these `shares`, and play cards at these `rates`."""
    commanders = random.choice(COMMANDERS, players, p=shares)
    plays = csr_array((random.random((players, CARDS)) < rates[commanders]).astype(np.uint8))
    lists = pl.DataFrame({"deck_id": np.arange(players), "commander": commanders.astype(str)})
    entered = np.repeat(np.arange(players), random.geometric(1 - RETURN_CHANCE, players))
    entries = lists[entered].with_columns(played=0, source=0, source_id=pl.int_range(pl.len()))
    return Side(
        entries, DeckMatrix(lists, plays, csr_array(plays.shape, dtype=np.uint8)), NO_THEMES
    )


def trial(players: tuple[int, int], random: np.random.Generator) -> dict[str, bool]:
    """Compare two simulated sides, and say which lists of intervals all hold the truth."""
    shares = POPULARITY, random.permutation(POPULARITY)
    rates = np.array([random.beta(0.1, 0.8, (COMMANDERS, CARDS))] * 2)
    rates[:, :, PLANTED] = np.array(PLANTED_RATES)[:, None]
    before, after = (side(*each, random) for each in zip(players, shares, rates, strict=True))
    commanders, cards, _ = compare(before, after)

    def all_hold(rows: pl.DataFrame, truth: np.ndarray) -> bool:
        return bool(np.all((rows["low"].to_numpy() <= truth) & (truth <= rows["high"].to_numpy())))

    card_changes = shares[1] @ rates[1] - shares[0] @ rates[0]
    is_sure = (pl.col("within_low") > 0) | (pl.col("within_high") < 0)
    moved = set(cards.filter(is_sure)["card_id"])
    return {
        "commanders": all_hold(
            commanders, (shares[1] - shares[0])[commanders["commander"].cast(int)]
        ),
        "cards": all_hold(cards, card_changes[cards["card_id"]]),
        "nothing false within": moved <= {PLANTED},
        "planted card found": PLANTED in moved,
    }


def outcomes(trials: int, players: tuple[int, int], seed: int = 1) -> dict[str, float]:
    random = np.random.default_rng(seed)
    return pl.DataFrame([trial(players, random) for _ in range(trials)]).mean().row(0, named=True)


if __name__ == "__main__":
    print("Data: simulated players, whose true rates are known.")
    for players in ((100, 100), (2000, 50), (500, 500), (2000, 2000)):
        found = outcomes(int(sys.argv[1]) if sys.argv[1:] else 200, players)
        print(
            f"{players} players:", ", ".join(f"{name} {part:.1%}" for name, part in found.items())
        )
