"""Ranks commanders by play, growth or results, or by how well they suit some cards."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from decklore.cards.card import Card
from decklore.colours import IDENTITIES, MASKS, parse_identity
from decklore.corpus.filters import Filters
from decklore.corpus.sample import Sample, frame_sample
from decklore.decks.price import Currency, deck_price
from decklore.decks.rules import is_banned_commander
from decklore.errors import InputError
from decklore.measures.metagame.commander_trends import SETTINGS as TRENDS
from decklore.measures.metagame.commander_trends import commander_trends, recent_entries
from decklore.measures.metagame.intervals import wilson
from decklore.measures.metagame.results import commander_results
from decklore.measures.metagame.shares import SETTINGS as SHARES
from decklore.measures.metagame.shares import commander_shares
from decklore.resources import query
from decklore.store.published.database import Database

ORDERS = ("play", "growth", "decline", "results")

_PLAYED = ("commander", "identity", "decks", "share", "share_low", "share_high", "lists")
_AVERAGE_DECKS = """
    select commander, card, quantity from average_decks
    where format = ? and commander in (select unnest(?::varchar[]))
"""


def rank_commanders(
    database: Database,
    filters: Filters,
    by: str | None,
    *,
    all_dates: bool,
    within: str | None,
    owned: Mapping[Card, int] | None,
    currency: Currency,
    limit: int,
) -> pl.DataFrame:
    """Return the best `limit` commanders, with the columns that explain their order.

    The order is by `by` if it is given, then by the collection `owned`, then by the filters' cards,
    then by their theme, then by play. Each sort is stable, so the one before it breaks its ties.
    """
    if by not in (None, *ORDERS):
        raise InputError(f"cannot rank by {by!r}. Choose one of {', '.join(ORDERS)}.")
    on_edhrec = by in (None, "play") and _shares_rest_on_edhrec(database, filters)
    entries = None if on_edhrec else counted_entries(database, filters)
    # A search for a home for some cards is no ranking of the metagame, so it keeps old commanders.
    is_by_play = by in (None, "play") and not filters.cards and owned is None
    if entries is not None and is_by_play and not (filters.window or all_dates):
        entries = current_metagame(entries, filters.format)
    ranked = _shares_on_edhrec(database) if entries is None else _shares_of_entries(entries)
    # Shares and rates are those of the whole format, whichever commanders are shown.
    ranked = ranked.filter(pl.col("identity").is_in(_identities(filters.identity, within)))
    ranked = ranked.sort("decks", "commander", descending=[True, False])
    if filters.theme:
        ranked = _by_theme(ranked, database, filters.theme, entries)
    if filters.cards:
        ranked = _by_inclusion(
            ranked, _wanted_rates(database, filters, entries), len(filters.cards)
        )
    if owned is not None:
        ranked = _by_owned_share(ranked, database, filters.format, owned)
    if by == "play":
        ranked = _best_first(ranked, "decks")
    elif by and entries is not None:
        ranked = (
            _by_results(ranked, entries)
            if by == "results"
            else _by_change(ranked, entries, filters, sign=1 if by == "growth" else -1)
        )
    sample = None if entries is None else frame_sample(database, _ranked_on(entries, ranked, by))
    ranked = ranked.head(limit)
    if owned is not None:
        ranked = ranked.hstack(_missing_cards(database, filters.format, ranked, owned, currency))
    leaders = map(database.catalog.find_commanders, ranked["commander"])
    is_banned = [is_banned_commander(cards, filters.format) for cards in leaders]
    return ranked.with_columns(
        is_banned=pl.Series(is_banned, dtype=pl.Boolean),
        rests_on=pl.lit("edhrec" if on_edhrec else "decks"),
        **_sample_columns(sample),
    )


def current_metagame(entries: pl.DataFrame, format: str) -> pl.DataFrame:
    """Keep the entries on which a format's commanders are ranked when no dates are given."""
    # A casual deck's date is that of its last edit, and it is still played afterwards.
    return entries if format == "commander" else recent_entries(entries)


def _ranked_on(entries: pl.DataFrame, ranked: pl.DataFrame, by: str | None) -> pl.DataFrame:
    """Keep the entries that the order of a ranking rests on."""
    if by == "results":
        return entries.filter(pl.any_horizontal(pl.col("top_quarter", "matches").is_not_null()))
    if by in ("growth", "decline") and ranked.height:
        return entries.filter(
            pl.col("played").is_between(ranked["earlier_since"][0], ranked["until"][0])
        )
    return entries


def _sample_columns(sample: Sample | None) -> dict[str, pl.Expr]:
    """Describe a ranking's sample on each of its rows. EDHREC's counts have none."""
    return {
        "sample": pl.lit(sample and str(sample), pl.String),
        "sample_since": pl.lit(sample and sample.since, pl.Date),
        "sample_until": pl.lit(sample and sample.until, pl.Date),
    }


def _shares_rest_on_edhrec(database: Database, filters: Filters) -> bool:
    """Tell whether the commanders' shares of the format are taken from EDHREC's counts.

    Shares must all come from one sample, so the larger is taken. The counts have no dates and no
    sources, so they cannot answer a question about either.
    """
    if filters.format != "commander" or filters.window or filters.sources:
        return False
    [(counted,)] = database.rows("select coalesce(sum(decks), 0) from edhrec_commanders")
    return bool(counted > database.deck_counts["commander"])


def counted_entries(database: Database, filters: Filters) -> pl.DataFrame:
    chosen = {"format": filters.format, "sources": list(filters.sources), **vars(filters.window)}
    return database.frame(query("counted_entries"), chosen)


def _shares_of_entries(entries: pl.DataFrame) -> pl.DataFrame:
    identities = entries.group_by("commander").agg(
        pl.col("identity").mode().min(), lists=pl.col("deck_id").n_unique().cast(pl.Int32)
    )
    shares = commander_shares(entries, pl.lit(0)).rename({"entries": "decks"})
    return shares.join(identities, on="commander").cast({"decks": pl.Int32}).select(_PLAYED)


def _shares_on_edhrec(database: Database) -> pl.DataFrame:
    total = pl.col("decks").sum()
    low, high = wilson(pl.col("share"), total.cast(pl.Float64), SHARES.level)
    return (
        database.frame("select commander, identity, decks from edhrec_commanders where decks > 0")
        .with_columns(share=pl.col("decks") / total)
        .with_columns(share_low=low, share_high=high, lists=pl.lit(None, pl.Int32))
    )


def _identities(exactly: str | None, within: str | None) -> list[str]:
    allowed = MASKS[parse_identity(within or "WUBRG")]
    return [each for each in IDENTITIES if exactly in (None, each) and not MASKS[each] & ~allowed]


def _best_first(ranked: pl.DataFrame, *keys: str | pl.Expr) -> pl.DataFrame:
    return ranked.sort(keys, descending=True, nulls_last=True, maintain_order=True)


def _joined(ranked: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    return ranked.join(facts, on="commander", maintain_order="left")


def _by_theme(
    ranked: pl.DataFrame, database: Database, theme: str, entries: pl.DataFrame | None
) -> pl.DataFrame:
    """Keep the commanders that follow a theme, and order them by `decks` times `theme_share`."""
    if entries is None:
        own = "select commander, share as theme_share from commander_themes where theme = ?"
        shares = database.frame(own, [theme])
    else:
        decks = database.frame("select deck_id, share from deck_themes where theme = ?", [theme])
        shares = (
            entries.select("commander", "deck_id")
            .join(decks, on="deck_id", how="left")
            .group_by("commander")
            .agg(theme_share=pl.col("share").fill_null(0).mean().round(4))
            .filter(pl.col("theme_share") > 0)
        )
    return _best_first(_joined(ranked, shares), pl.col("decks") * pl.col("theme_share"))


def _wanted_rates(
    database: Database, filters: Filters, entries: pl.DataFrame | None
) -> pl.DataFrame:
    """Return how often each commander plays each of the cards that the filters name."""
    cards = {"cards": list(filters.cards)}
    if entries is None or not (filters.window or filters.sources):
        return database.frame(query("wanted_rates"), cards | {"format": filters.format})
    deck_ids = {"deck_ids": entries["deck_id"].unique().to_list()}
    return database.frame(query("wanted_in_decks"), cards | deck_ids)


def _by_inclusion(ranked: pl.DataFrame, rates: pl.DataFrame, cards: int) -> pl.DataFrame:
    """Keep the commanders that play every card, on average no less often than is usual."""
    wanting = (
        rates.group_by("commander", "counts_from", inclusion_rests_on="rests_on")
        .agg(
            pl.len(),
            # Rounding hides the order of addition, which would otherwise break ties at random.
            pl.col("inclusion", "estimated_inclusion", "synergy").mean().round(12),
            # A geometric mean, so that wanting one card very much does not make up for the others.
            pl.col("inclusion_low").log().mean().exp().round(12),
        )
        .filter(pl.col("len") == cards, pl.col("synergy") >= 0)
    )
    # EDHREC files many pairs under one commander's counts. The most played stands for them all.
    is_first = pl.struct("counts_from", "inclusion_rests_on").is_first_distinct()
    distinct = _joined(ranked, wanting).filter(is_first)
    return _best_first(distinct, "inclusion_low").drop("counts_from", "len")


def _by_owned_share(
    ranked: pl.DataFrame, database: Database, format: str, owned: Mapping[Card, int]
) -> pl.DataFrame:
    collection = {"cards": [card.name for card in owned], "copies": list(owned.values())}
    held = database.frame(query("owned_average_decks"), collection | {"format": format})
    return _best_first(_joined(ranked, held), "owned_share")


def _missing_cards(
    database: Database,
    format: str,
    ranked: pl.DataFrame,
    owned: Mapping[Card, int],
    currency: Currency,
) -> pl.DataFrame:
    """Return, for each commander, what the collection lacks of its average deck.

    The columns are the `missing` cards, their total `price`, and those that are `unpriced`.
    """
    labels, require = ranked["commander"].to_list(), database.catalog.require
    decks = database.grouped(lambda name, n: (require(name), n), _AVERAGE_DECKS, [format, labels])
    rows = []
    for label in labels:
        rest = Counter({card: n for card, n in decks[label] if not card.is_basic}) - Counter(owned)
        total, unpriced = deck_price(rest, currency)
        is_known = not rest or len(unpriced) < len(rest)
        rows.append((sorted(card.name for card in rest), total if is_known else None, unpriced))
    names = pl.List(pl.String)
    return pl.DataFrame(rows, {"missing": names, "price": float, "unpriced": names}, orient="row")


def _by_change(
    ranked: pl.DataFrame, entries: pl.DataFrame, filters: Filters, sign: int
) -> pl.DataFrame:
    settings = replace(TRENDS, months=None) if filters.window.since else TRENDS
    trends = _joined(ranked, commander_trends(entries, settings))
    return _best_first(trends, sign * pl.col("sure_change"), sign * pl.col("change"))


def _by_results(ranked: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """Rank by finishes in the top quarter or by matches won, whichever more entries record."""
    has_places = entries["top_quarter"].count() >= entries["matches"].count()
    rate = "top_quarter_rate" if has_places else "win_rate"
    results = commander_results(entries).drop("entries").drop_nulls(rate)
    return _best_first(_joined(ranked, results), f"shrunk_{rate}")
