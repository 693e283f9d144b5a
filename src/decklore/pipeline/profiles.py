"""The build step for how cards and commanders are played: shares, norms and average decks."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.frame import with_names
from decklore.decks.rules import DECK_SIZE, copy_limit
from decklore.measures.average_deck import average_decks
from decklore.measures.edhrec_profiles import edhrec_profiles
from decklore.measures.inclusion import inclusion
from decklore.measures.matrix import Ints, legal_cards
from decklore.measures.norms import role_norms
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.downloads import Downloads
from decklore.store.publish import Staging

_COUNTS = ("card_id", "decks", "eligible_decks")


def add_profiles(staging: Staging, accepted: Accepted, downloads: Downloads) -> None:
    copy_limits = np.array([copy_limit(card) for card in accepted.catalog.cards])
    cards = accepted.cards.with_columns(copy_limit=copy_limits)
    all_lands = _land_counts(accepted, copy_limits)

    def insert(table: str, rows: pl.DataFrame, **labels: str) -> None:
        named = rows if table.startswith("internal.") else with_names(rows, cards)
        staging.insert(
            table, named.with_columns(**{k: pl.repeat(v, pl.len()) for k, v in labels.items()})
        )

    casual = accepted.matrix.decks.filter(format="commander")
    counted = edhrec_profiles(
        casual, downloads.edhrec_commanders, downloads.edhrec_cards, downloads.edhrec_shares, cards
    )
    shares = cards.join(downloads.edhrec_shares, on="card_id", how="left", maintain_order="left")[
        "share"
    ]
    facts = cards.with_columns(is_legal=legal_cards(cards, "commander"), chance=shares.fill_null(0))
    labels = {"format": "commander", "rests_on": "edhrec"}
    insert("average_decks", average_decks(counted.commanders, counted.played, facts), **labels)
    insert("role_norms", counted.norms, **labels)

    for format, decks in accepted.by_format().items():
        usual, played = inclusion(decks, cards)
        insert(
            "card_shares",
            usual.filter(pl.col("decks") > 0).select(*_COUNTS, "share"),
            format=format,
        )
        insert("internal.eligible_decks", usual.select("card_id", "eligible_decks"), format=format)
        insert(
            "commander_cards",
            played.select("commander", *_COUNTS, "inclusion", "synergy"),
            format=format,
        )
        others = played.filter(~pl.col("leads"))
        picks = others.filter(~cards["is_basic"].gather(others["card_id"]))
        insert(
            "internal.commander_picks",
            picks.select("commander", "card_id", "chance", "usual_chance"),
            format=format,
        )

        lands = all_lands[decks.decks["deck_id"]]
        replaced = counted.commanders["commander"].to_list() if format == "commander" else []
        is_own = ~pl.col("commander").is_in(replaced).fill_null(False)
        commanders = _commanders(decks.decks.with_columns(lands=lands), played).filter(is_own)
        facts = cards.with_columns(is_legal=legal_cards(cards, format), chance=usual["chance"])
        labels = {"format": format, "rests_on": "decks"}
        insert("average_decks", average_decks(commanders, others, facts), **labels)
        insert("role_norms", role_norms(decks, cards["roles"], lands).filter(is_own), **labels)


def _commanders(decks: pl.DataFrame, played: pl.DataFrame) -> pl.DataFrame:
    """Each `commander`, its `leaders`, commonest `identity`, mean `lands` and decks' `weight`."""
    lands, weight = pl.col("lands"), pl.col("weight")
    mean_lands = (lands * weight).sum() / weight.filter(lands.is_not_null()).sum()
    return (
        decks.group_by("commander")
        .agg(pl.col("identity").mode().min(), mean_lands.fill_nan(None), weight.sum())
        .join(played.filter("leads").group_by("commander").agg(leaders="card_id"), on="commander")
        .sort("commander")
    )


def _land_counts(accepted: Accepted, copy_limits: Ints) -> pl.Series:
    """Each deck's hundred less its spells, which holds for a list without quantities too.

    Null if such a list has a spell of which a deck may play several.
    """
    plays, is_spell = accepted.matrix.plays, ~accepted.cards["is_land"].to_numpy()
    copies = csr_array((accepted.quantities.clip(1), plays.indices, plays.indptr), plays.shape)
    several = plays @ (is_spell & (copy_limits > 1)).view(np.uint8) > 0
    lands = pl.Series(DECK_SIZE - copies @ is_spell.astype(np.int16)).cast(pl.Float64).clip(0)
    return lands.set(pl.Series(several) & ~accepted.matrix.decks["has_quantities"], None)
