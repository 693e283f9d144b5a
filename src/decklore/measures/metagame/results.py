"""How commanders fare in the events whose whole field is known, and against each other."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from decklore.measures.matrix import Float64Array
from decklore.measures.metagame.intervals import wilson, with_players

_COIN_VARIANCE = 0.25


@dataclass(frozen=True)
class ResultSettings:
    """The intervals of commanders' results, and how far their rankings are shrunk."""

    level: float = 0.95
    """The confidence level of the intervals."""
    usual_correlation: float = 0.1
    """The correlation assumed between two results of one player, before the entries are seen."""
    usual_pairs: int = 200
    """That assumption weighs as much as this many observed pairs of results."""
    shrinkage_trials: tuple[float, float] = (20, 200)
    """The fewest and most trials at the format's rate that a ranking adds to each commander."""


SETTINGS = ResultSettings()


def commander_results(entries: pl.DataFrame, settings: ResultSettings = SETTINGS) -> pl.DataFrame:
    """Return one format's rows of `commander_results`, from its entries and their `commander`."""
    entries, has_record = with_players(entries), pl.col("matches").is_not_null()
    is_counted = has_record | pl.col("top_quarter").is_not_null()
    counts = entries.group_by("commander").agg(
        pl.when(has_record.any())
        .then(pl.col("wins", "losses", "draws").filter(has_record).sum())
        .name.keep(),
        entries=pl.len(),
        placed=pl.col("top_quarter").count().replace(0, None),
        events=pl.col("event_id").filter(is_counted).n_unique(),
        first_played=pl.col("played").filter(is_counted).min(),
        last_played=pl.col("played").filter(is_counted).max(),
    )
    matches = entries.select("commander", "player", successes="wins", trials="matches")
    places = entries.select("commander", "player", successes="top_quarter", trials=1)
    for trials, rate, low, high in (
        (matches, "win_rate", "win_rate_low", "win_rate_high"),
        (places, "top_quarter_rate", "top_quarter_low", "top_quarter_high"),
    ):
        columns = {"rate": rate, "low": low, "high": high}
        columns |= {"overall": f"format_{rate}", "shrunk": f"shrunk_{rate}"}
        counts = counts.join(_rates(trials, settings).rename(columns), on="commander", how="left")
    return counts.sort("commander")


def matchups(
    matches: pl.DataFrame, entries: pl.DataFrame, settings: ResultSettings = SETTINGS
) -> pl.DataFrame:
    """Return one format's rows of `matchups`, from `matches` and its entries with `commander`."""
    key = ["source", "source_id"]
    players = with_players(entries).select(*key, "commander", "player", "played")
    opponents = players.select(
        pl.col(*key, "player").name.prefix("opponent_"), opponent="commander"
    )
    sides = (
        matches.join(players, on=key)
        .join(opponents, on=[f"opponent_{name}" for name in key])
        .filter(pl.col("commander") != pl.col("opponent"))
    )
    # Kish's design effect, for the players on both sides of the table.
    ours, theirs = (
        (pl.col(side).unique_counts().cast(pl.Float64) ** 2).sum() / pl.len() - 1
        for side in ("player", "opponent_player")
    )
    result = pl.col("result")
    counts = sides.group_by("commander", "opponent").agg(
        wins=(result == "win").sum(),
        losses=(result == "loss").sum(),
        draws=(result == "draw").sum(),
        win_rate=(result == "win").mean(),
        events=pl.col("event_id").n_unique(),
        first_played=pl.min("played"),
        last_played=pl.max("played"),
        effective_size=pl.len() / (1 + (ours + theirs) * settings.usual_correlation),
    )
    low, high = wilson(pl.col("win_rate"), pl.col("effective_size"), settings.level)
    rates = counts.with_columns(win_rate_low=low, win_rate_high=high)
    return rates.drop("effective_size").sort("commander", "opponent")


def _rates(trials: pl.DataFrame, settings: ResultSettings) -> pl.DataFrame:
    """Return each commander's `rate`, its interval, the `overall` rate and the `shrunk` rate."""
    size = pl.col("trials")
    players = (
        trials.drop_nulls()
        .filter(size > 0)
        .group_by("commander", "player", maintain_order=True)
        .agg(pl.col("successes", "trials").cast(pl.Float64).sum())
    )
    # Kish's design effect: a player's m results are worth m / (1 + (m - 1) * correlation).
    inflation = 1 + ((size**2).sum() / size.sum() - 1) * _correlation(players, settings)
    rates = players.group_by("commander", maintain_order=True).agg(
        rate=pl.col("successes").sum() / size.sum(), effective_size=size.sum() / inflation
    )
    overall = float(players["successes"].sum()) / max(float(players["trials"].sum()), 1)
    rate, effective_size = pl.col("rate"), pl.col("effective_size")
    added = _shrinkage(
        rates["rate"].to_numpy(), rates["effective_size"].to_numpy(), overall, settings
    )
    low, high = wilson(rate, effective_size, settings.level)
    shrunk = (rate * effective_size + overall * added) / (effective_size + added)
    return rates.select("commander", rate, low=low, high=high, overall=overall, shrunk=shrunk)


def _correlation(players: pl.DataFrame, settings: ResultSettings) -> float:
    """Estimate the correlation of one player's results, from how much players differ."""
    size, total = pl.col("trials"), pl.col("trials").sum().over("commander")
    rate = pl.col("successes").sum().over("commander") / total
    variance = rate * (1 - rate)
    # The commander's rate leans towards its own players, which makes them look more alike.
    surprise = (pl.col("successes") - rate * size) ** 2 / (1 - size / total)
    spare, pairs = (
        players.with_columns(spare=surprise - variance * size, pairs=variance * size * (size - 1))
        .filter(size > 1, size < total / 2)
        .select(pl.col("spare", "pairs").sum())
        .row(0)
    )
    assumed = settings.usual_pairs * _COIN_VARIANCE
    return float(np.clip((spare + assumed * settings.usual_correlation) / (pairs + assumed), 0, 1))


def _shrinkage(
    rates: Float64Array, effective_size: Float64Array, overall: float, settings: ResultSettings
) -> float:
    """Estimate how many trials the beta prior is worth, from how far commanders' rates differ."""
    fewest, most = settings.shrinkage_trials
    noise = overall * (1 - overall)
    spare = float(np.sum(effective_size * (rates - overall) ** 2) - noise * (len(rates) - 1))
    return float(np.clip(noise * effective_size.sum() / spare, fewest, most)) if spare > 0 else most
