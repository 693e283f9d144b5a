"""The stage that publishes the themes, and those that each commander and deck follows."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.frame import with_names
from decklore.cards.text.theme_words import WORD_COLUMNS, ThemeWords, theme_words
from decklore.measures.themes.fit import FittedThemes, fit_themes
from decklore.measures.themes.follow import (
    COMMANDER_SETTINGS,
    SETTINGS,
    FollowSettings,
    ThemeSpells,
    followed_themes,
)
from decklore.measures.themes.links import theme_links
from decklore.measures.themes.names import name_themes, theme_lookup
from decklore.measures.weighted_decks import WeightedDecks
from decklore.pipeline.accept.packed_decks import PackedDeckFile, PackedDecks, Shard
from decklore.pipeline.step_cache import StepRunner
from decklore.pipeline.subset import by_arrival
from decklore.store.published.staging import Staging

_ENOUGH_CASUAL_DECKS = 500
"""Without counts and with fewer casual decks, themes are sought in the decks of every format."""


class _Found(NamedTuple):
    """What the evidence says, with each theme known by its number."""

    fitted: FittedThemes
    links: pl.DataFrame
    commanders: pl.DataFrame


class Themes(NamedTuple):
    """The themes of a build, by name. The frames are those of the tables, with ids for cards."""

    themes: pl.DataFrame
    cards: pl.DataFrame
    links: pl.DataFrame
    commanders: pl.DataFrame
    words: pl.DataFrame


def find_themes(
    subset: Shard,
    cards: pl.DataFrame,
    fractional: pl.DataFrame,
    tags: dict[str, pl.DataFrame],
    runner: StepRunner,
) -> Themes:
    """Fit the themes on the models' subset, then name them. Tags take part in the naming only."""
    words = runner.once(theme_words, cards.select(WORD_COLUMNS))
    found = runner.once(
        _find,
        subset,
        fractional=fractional,
        cards=cards.select("identity", "is_land"),
        words=words,
    )
    aliases = tags["tags"].select("tag", word=pl.concat_list("tag", "aliases")).explode("word")
    tagged = tags["card_tags"].join(aliases, on="tag").select("word", "card_id").unique()
    names = name_themes(found.fitted, tagged, cards["name"])

    def named(rows: pl.DataFrame, **columns: str) -> pl.DataFrame:
        """Replace each given column of numbers by one of names, under the keyword's name."""
        return (
            rows.with_columns(
                pl.col(old).replace_strict(names, default=None, return_dtype=pl.String).alias(new)
                for new, old in columns.items()
            )
            .drop_nulls(list(columns))
            .drop(columns.values())
        )

    theme_cards = named(found.fitted.cards, theme="number")
    links = named(found.links, theme_a="a", theme_b="b").with_columns(
        theme_a=pl.min_horizontal("theme_a", "theme_b"),
        theme_b=pl.max_horizontal("theme_a", "theme_b"),
    )
    return Themes(
        named(found.fitted.themes, theme="number").drop("word"),
        theme_cards,
        links,
        named(found.commanders, theme="number"),
        theme_lookup(theme_cards, words, tagged),
    )


def named_theme_cards(themes: Themes, cards: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `theme_cards`."""
    return with_names(themes.cards, cards)


def add_themes(
    staging: Staging,
    themes: Themes,
    decks: pl.DataFrame,
    lists: PackedDeckFile,
    cards: pl.DataFrame,
    edhrec_commanders: pl.DataFrame,
    runner: StepRunner,
) -> None:
    commanders = _every_commander(themes.commanders, decks, edhrec_commanders)
    total = max(int(commanders.unique("commander")["decks"].sum()), 1)
    shares = commanders.group_by("theme").agg(
        ((pl.col("share") * pl.col("decks")).sum() / total).round(6)
    )
    rows = themes.themes.join(shares, on="theme", how="left").fill_null(0)
    staging.insert("themes", rows.sort("share", "theme", descending=[True, False]))
    staging.insert("theme_cards", named_theme_cards(themes, cards))
    staging.insert("theme_links", themes.links)
    staging.insert("commander_themes", commanders)
    staging.insert("internal.theme_words", themes.words.with_row_index("rank"))

    names = themes.themes["theme"].sort()
    numbered = themes.cards.with_columns(number=names.search_sorted(themes.cards["theme"]))
    spells = _spells(numbered, cards)
    shards = by_arrival(decks)
    jobs = (lists.take(shard["list_id"]) for shard in shards)
    for shard, rows in zip(shards, runner.cached(_deck_themes, jobs, spells=spells), strict=True):
        keys = {
            "deck_id": shard["deck_id"].gather(rows["row"]),
            "theme": names.gather(rows["number"]),
        }
        staging.insert("deck_themes", rows.select("share", "cards", **keys))


def _find(
    subset: Shard, fractional: pl.DataFrame, cards: pl.DataFrame, words: ThemeWords
) -> _Found:
    decks = subset.matrix()
    fitted_on = decks.take(np.flatnonzero(_count_for_themes(decks.decks, fractional)))
    evidence = WeightedDecks.of(fitted_on, fractional)
    precons = decks.plays[decks.decks["is_precon"].to_numpy()]
    fitted = fit_themes(evidence, precons, cards, words)

    # A commander that casual players do not lead is described by its decks of other formats.
    is_known = decks.decks["commander"].is_in(evidence.rows["commander"].implode()).to_numpy()
    others = WeightedDecks.of(decks.take(np.flatnonzero(~is_known)))
    spells = _spells(fitted.cards, cards)
    commanders = pl.concat([_commander_themes(each, spells) for each in (evidence, others)])
    return _Found(fitted, theme_links(evidence, fitted.cards), commanders)


def _count_for_themes(decks: pl.DataFrame, counts: pl.DataFrame) -> pl.Series:
    """Tell which decks the themes describe: the casual ones, or all if those are too few."""
    is_casual = decks["format"] == "commander"
    return is_casual | (counts.is_empty() and is_casual.sum() < _ENOUGH_CASUAL_DECKS)


def _commander_themes(evidence: WeightedDecks, spells: pl.DataFrame) -> pl.DataFrame:
    names, places = np.unique(evidence.rows["commander"].to_numpy(), return_inverse=True)
    parts = evidence.weights / np.bincount(places, evidence.weights)[places]
    means = csr_array((parts, (places, np.arange(len(places)))), (len(names), len(places)))
    rows = _followed(means @ evidence.picks, spells, COMMANDER_SETTINGS)
    return rows.with_columns(
        commander=pl.Series(names.tolist(), dtype=pl.String).gather(rows["row"])
    ).drop("row")


def _every_commander(
    followed: pl.DataFrame, decks: pl.DataFrame, counted: pl.DataFrame
) -> pl.DataFrame:
    """Add each commander's `identity` and `decks`, and the pairs that share another's counts."""
    stored = (
        decks.select("commander", "identity", counts=_count_for_themes(decks, counted))
        .group_by("commander")
        .agg(pl.col("identity").mode().min(), decks=pl.col("counts").sum())
    )
    totals = (
        pl.concat([counted.select(stored.columns), stored], how="vertical_relaxed")
        .group_by("commander")
        .agg(pl.first("identity"), pl.sum("decks"))
    )
    key = ["counts_id", "identity"]
    pairs = counted.filter(pl.col("decks") > 0).sort("decks", "commander", descending=[True, False])
    borrowed = (
        pairs.select("commander", lender=pl.first("commander").over(key))
        .join(followed, on="commander", how="anti")
        .join(followed, left_on="lender", right_on="commander")
    )
    return (
        pl.concat([followed, borrowed.select(followed.columns)])
        .join(totals, on="commander")
        .sort("commander", "share", "theme", descending=[False, True, False])
    )


def _spells(theme_cards: pl.DataFrame, cards: pl.DataFrame) -> pl.DataFrame:
    spells = theme_cards.filter(~cards["is_land"].gather(theme_cards["card_id"]))
    return spells.select("number", "card_id", "weight")


def _deck_themes(decks: PackedDecks, spells: pl.DataFrame) -> pl.DataFrame:
    return _followed(decks.plays() - decks.leads(), spells, SETTINGS)


def _followed(picks: csr_array, spells: pl.DataFrame, settings: FollowSettings) -> pl.DataFrame:
    found = followed_themes(picks, ThemeSpells(*(each.to_numpy() for each in spells)), settings)
    return pl.DataFrame(found._asdict()).rename({"theme": "number"})
