"""Which cards go with better finishes, among one commander's entries of the same month.

An entry's finish is the share of its field that it beat. A card's effect is the slope of finish on
playing the card, in a regression with an intercept for each commander and month.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import ndtri, softmax

from decklore.measures.matrix import Float64Array
from decklore.measures.metagame import results
from decklore.measures.metagame.intervals import with_players

HAS_FINISH = pl.col("top_quarter").is_not_null() | pl.col("matches").is_not_null()
"""Marks the entries of events in which everybody's place or record is known."""

_UNIFORM_VARIANCE = 1 / 12


@dataclass(frozen=True)
class CardResultSettings:
    """Which cards are tested, how wide their intervals are, and how effects are shrunk."""

    level: float = 0.95
    """The confidence that all of a format's intervals hold together."""
    least_entries: int = 5
    """A card needs this many entries with it, and as many without, in the months that have both."""
    usual_correlation: float = results.SETTINGS.usual_correlation
    """The correlation assumed between two finishes of one player, before the entries are seen."""
    usual_pairs: int = 1_000
    """That assumption weighs as much as this many observed pairs of finishes."""
    prior_scales: tuple[float, ...] = (0.005, 0.02, 0.05, 0.1, 0.25)
    """True effects are taken to come from a mixture of normals with these standard deviations."""
    prior_counts: tuple[float, ...] = (10, 1, 1, 1, 1)
    """Each part of that mixture starts with this many cards, so that none is ever ruled out."""
    prior_iterations: int = 200
    """The number of steps of expectation-maximisation that fit the mixture's weights."""


SETTINGS = CardResultSettings()


def card_results(
    entries: pl.DataFrame, plays: csr_array, settings: CardResultSettings = SETTINGS
) -> pl.DataFrame:
    """Return one format's rows of `card_results`, with `card_id` in place of the card's name.

    `entries` are those that meet `HAS_FINISH`, with their `commander`. Row i of the 0/1 matrix
    `plays` holds the cards of entry i.
    """
    tests = _slopes(_with_residuals(entries, settings), plays).filter(
        pl.min_horizontal("entries_with", "entries_without") >= settings.least_entries
    )
    raw, error = tests["raw_effect"].to_numpy(), tests["standard_error"].to_numpy()
    # Bonferroni's correction, since thousands of cards are tested at once. Each gets a part of the
    # error rate in proportion to its precision, so that little is spent on hopeless samples.
    precision = error**-2
    z = -ndtri((1 - settings.level) / 2 * precision / precision.sum())
    low, high = (raw - z * error).clip(-1, 1), (raw + z * error).clip(-1, 1)
    return tests.with_columns(
        effect=_shrunk(raw, error, settings).clip(low, high),
        effect_low=low,
        effect_high=high,
        is_sure=(low > 0) | (high < 0),
    )


def _with_residuals(entries: pl.DataFrame, settings: CardResultSettings) -> pl.DataFrame:
    """Add each entry's `stratum`, its finish less the stratum's mean, and that one's `variance`."""
    score = (
        pl.when(pl.col("top_quarter").is_not_null())
        .then(-pl.col("standing"))
        .otherwise(pl.col("wins") + pl.col("draws").fill_null(0) / 3)
    )
    finish, residual = pl.col("finish"), pl.col("residual")
    freedom = (pl.len() - pl.col("stratum").n_unique()).clip(1)
    # A few entries can finish alike by chance, so the variance is at least that of a whole field.
    variance = ((residual**2).sum() / freedom).clip(_UNIFORM_VARIANCE).over("commander")
    entries = (
        with_players(entries.with_row_index("row"))
        .filter(pl.len().over("event_id") > 1)
        .sort("row")
        .with_columns(
            finish=((score.rank() - 1) / (pl.len() - 1)).over("event_id"),
            month=pl.col("played").dt.truncate("1mo"),
        )
        .sort("commander", "month", "row")
        .with_columns(stratum=pl.struct("commander", "month").rle_id())
        .with_columns(residual=finish - finish.mean().over("stratum"))
    )
    # Kish's design effect: a player's m results are worth m / (1 + (m - 1) * correlation).
    inflation = 1 + (pl.len().over("player") - 1) * _correlation(entries, settings)
    return entries.with_columns(variance=variance * inflation)


def _correlation(entries: pl.DataFrame, settings: CardResultSettings) -> float:
    """Estimate the correlation of one player's finishes, from the pairs of them."""
    surprise, size = pl.col("surprise"), pl.len().cast(pl.Float64)
    products, pairs = (
        entries.with_columns(
            surprise=pl.col("finish") - pl.mean("finish").over("commander"),
            part=pl.len().over("player") / pl.len().over("commander"),
        )
        # The commander's mean leans towards a player who has most of its entries.
        .filter(pl.col("part") < 1 / 2)
        .group_by("player", maintain_order=True)
        .agg(products=(surprise.sum() ** 2 - (surprise**2).sum()) / 2, pairs=size * (size - 1) / 2)
        .select(pl.col("products", "pairs").sum())
        .row(0)
    )
    total = products / _UNIFORM_VARIANCE + settings.usual_pairs * settings.usual_correlation
    return float(np.clip(total / (pairs + settings.usual_pairs), 0, 1))


def _slopes(entries: pl.DataFrame, plays: csr_array) -> pl.DataFrame:
    """Return each commander's and card's `raw_effect` and `standard_error`, with its sample."""
    strata = entries.group_by("stratum", maintain_order=True).agg(
        pl.col("commander", "month").first(), size=pl.len(), all_variance=pl.sum("variance")
    )
    places = entries["stratum"].to_numpy(), entries["row"].to_numpy()

    def sums(values: Float64Array) -> pl.DataFrame:
        """Add up a value over the entries of each stratum that play each card."""
        cells = (csr_array((values, places), (strata.height, plays.shape[0])) @ plays).tocoo()
        return pl.DataFrame({"stratum": cells.row, "card_id": cells.col, "sum": cells.data})

    key = ["stratum", "card_id"]
    cells = sums(np.ones(entries.height)).rename({"sum": "players"})
    for name in ("residual", "variance"):
        cells = cells.join(sums(entries[name].to_numpy()).rename({"sum": name}), key, "left")
    size, players, variance = pl.col("size"), pl.col("players"), pl.col("variance")
    share = players / size
    spread = (players * (1 - share)).sum()
    noise = (variance * (1 - share) ** 2 + (pl.col("all_variance") - variance) * share**2).sum()
    return (
        cells.join(strata, on="stratum")
        .filter(players < size)
        .sort(key)
        .group_by("commander", "card_id", maintain_order=True)
        .agg(
            raw_effect=pl.sum("residual") / spread,
            standard_error=noise.sqrt() / spread,
            entries_with=players.sum().cast(pl.Int32),
            entries_without=(size - players).sum().cast(pl.Int32),
            first_month=pl.min("month"),
            last_month=pl.max("month"),
        )
        .sort("commander", "card_id")
    )


def _shrunk(raw: Float64Array, error: Float64Array, settings: CardResultSettings) -> Float64Array:
    """Return the effects' posterior means, under a prior that is fitted to all of them.

    A single normal prior would be as narrow as most effects are, and would flatten a real one. A
    mixture does not (Stephens, "False discovery rates: a new deal", 2017).
    """
    prior_variances = np.square(settings.prior_scales)
    variances = prior_variances + error[:, None] ** 2
    likelihoods = softmax(-(raw[:, None] ** 2 / variances + np.log(variances)) / 2, axis=1)
    weights = counts = np.array(settings.prior_counts, np.float64)
    for _ in range(settings.prior_iterations):
        weights = counts + weights * (likelihoods.T @ (1 / (likelihoods @ weights)))
    kept = (likelihoods * prior_variances / variances) @ weights / (likelihoods @ weights)
    return np.asarray(raw * kept)
