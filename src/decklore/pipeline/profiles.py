"""The build step for what `card`, `commander` and `advise` show: trends, norms and builds."""

from collections.abc import Iterator

import msgspec
import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.frame import with_names
from decklore.colours import MASKS
from decklore.decks.rules import DECK_SIZE, copy_limit
from decklore.measures.average_deck import TYPES, SlotFacts, average_deck
from decklore.measures.builds import LEAST_BUILD_DECKS, find_builds
from decklore.measures.matrix import DeckMatrix, Flags, day_numbers, identity_masks, legal_cards
from decklore.measures.norms import role_norms, spell_role_counts
from decklore.measures.picks import chosen_counts, pick_chances, usual_chances
from decklore.measures.trends import card_history, card_trends
from decklore.pipeline.accepted import Accepted
from decklore.store.publish import Staging

_USUAL_LANDS = 37
"""For an average deck, when no list says how many lands it has."""

_BUILDS: dict[str, pl.DataType] = {
    "commander": pl.String(),
    "build": pl.Int32(),
    "decks": pl.Int32(),
    "share": pl.Float64(),
    "cards": pl.List(pl.String),
}


def add_profiles(staging: Staging, accepted: Accepted) -> None:
    content = msgspec.msgpack.encode(accepted.catalog)
    staging.insert("internal.catalog", pl.DataFrame({"content": [content]}))

    cards, roles = accepted.cards, accepted.cards["roles"]
    facts = SlotFacts.of(cards, np.array(list(map(copy_limit, accepted.catalog.cards))))
    lands = _land_counts(accepted, facts)
    for format, decks in accepted.by_format().items():
        history = card_history(decks, cards)
        counts = spell_role_counts(decks, roles).with_columns(land=lands[decks.decks["deck_id"]])
        is_legal = legal_cards(cards, format)
        tables = [
            ("card_history", with_names(history, cards)),
            ("card_trends", with_names(card_trends(history), cards)),
            ("role_norms", role_norms(decks.decks, counts)),
            ("commander_builds", _builds(decks, cards)),
            *_commander_tables(decks, cards, facts, is_legal, counts["land"]),
        ]
        for table, rows in tables:
            staging.insert(table, rows.with_columns(format=pl.repeat(format, pl.len())))


def _land_counts(accepted: Accepted, facts: SlotFacts) -> pl.Series:
    """The hundred less its spells, which holds for a list without quantities too.

    Null if such a list has a spell of which a deck may play several.
    """
    plays, is_spell = accepted.matrix.plays, ~accepted.cards["is_land"].to_numpy()
    copies = csr_array((accepted.quantities.clip(1), plays.indices, plays.indptr), plays.shape)
    several = plays @ (is_spell & (facts.copy_limits > 1)).view(np.uint8) > 0
    lands = pl.Series(DECK_SIZE - copies @ is_spell.astype(np.int16)).cast(pl.Float64).clip(0)
    return lands.set(pl.Series(several) & ~accepted.matrix.decks["has_quantities"], None)


def _commander_tables(
    decks: DeckMatrix, cards: pl.DataFrame, facts: SlotFacts, is_legal: Flags, lands: pl.Series
) -> Iterator[tuple[str, pl.DataFrame]]:
    # Arrays inside the loop: thousands of small frames would take longer than the arithmetic.
    usual, released = usual_chances(decks, cards), day_numbers(cards["released"])
    masks, is_basic = identity_masks(cards["identity"]), cards["is_basic"].to_numpy()
    as_of, weights = day_numbers(decks.decks["as_of"]), decks.decks["weight"].to_numpy()
    commanders = _commanders(decks.decks, lands)
    picks, averages = [], []
    for number, (commander, identity, land_count, rows) in enumerate(commanders.iter_rows()):
        leaders = decks.leads.indices[slice(*decks.leads.indptr[rows[0] : rows[0] + 2])]
        chosen = chosen_counts(decks.plays[rows], weights[rows])
        chosen[leaders] = 0
        ids = np.flatnonzero((chosen > 0) | is_basic)
        chances = pick_chances(chosen[ids], released[ids], usual[ids], as_of[rows], weights[rows])
        picks.append((np.full(len(ids), number), ids, chances))

        order = np.argsort(-chances, kind="stable")
        order = order[(is_legal[ids] & (masks[ids] & ~np.uint8(MASKS[identity]) == 0))[order]]
        type_means = np.bincount(facts.types[ids], chosen[ids], len(TYPES)) / weights[rows].sum()
        size = DECK_SIZE - len(leaders)
        deck = average_deck(ids[order], chosen[ids[order]], type_means, size, land_count, facts)
        averages += [(commander, card, 1, "Commander") for card in leaders.tolist()]
        averages += [(commander, card, n, TYPES[facts.types[card]]) for card, n in deck.items()]

    numbers, ids, chances = map(np.concatenate, zip(*picks, strict=True))
    columns = {"card_id": ids, "chance": chances, "usual_chance": usual[ids]}
    ranked = pl.DataFrame(columns).with_columns(commanders["commander"].gather(numbers))
    yield "internal.commander_picks", ranked.filter(~is_basic[ids])
    copies = pl.DataFrame(averages, ["commander", "card_id", "quantity", "type"], orient="row")
    yield "average_decks", with_names(copies, cards)


def _builds(decks: DeckMatrix, cards: pl.DataFrame) -> pl.DataFrame:
    names, is_land = cards["name"].to_numpy(), cards["is_land"].to_numpy()
    as_of = day_numbers(decks.decks["as_of"])
    commanders = (
        decks.decks.with_row_index("row")
        .filter(pl.col("precon").is_null())
        .group_by("commander", maintain_order=True)
        .agg("row")
        .filter(pl.col("row").list.len() >= LEAST_BUILD_DECKS)
    )
    builds = [
        (commander, build, followers, followers / len(rows), core)
        for commander, rows in commanders.iter_rows()
        for build, (core, followers) in enumerate(
            find_builds(decks.plays[rows], as_of[rows], names, is_land), 1
        )
    ]
    return pl.DataFrame(builds, _BUILDS, orient="row")


def _commanders(decks: pl.DataFrame, lands: pl.Series) -> pl.DataFrame:
    """Each `commander`, its commonest `identity`, its mean number of `lands` and its `row`s."""
    land, weight = pl.col("lands"), pl.col("weight")
    mean_lands = (land * weight).sum() / weight.filter(land.is_not_null()).sum()
    return (
        decks.with_row_index("row")
        .with_columns(lands=lands)
        .group_by("commander")
        .agg(
            pl.col("identity").mode().min(),
            mean_lands.fill_nan(_USUAL_LANDS).round().cast(pl.Int32),
            "row",
        )
        .sort("commander")
    )
