"""Names for themes, the words that lead to each, and names for other groups of cards."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import polars as pl

from decklore.cards.text.theme_words import ThemeWords
from decklore.measures.themes.fit import FittedThemes
from decklore.words import front_name


@dataclass(frozen=True)
class NameSettings:
    first_cards: int = 40
    """A word or tag is compared with this many of a theme's cards."""
    least_match: float = 0.35
    """A word leads to a theme if the cards that show it have this share of those cards' weight."""
    most_word_cards: int = 1_500
    """A tag or word on more cards than this is too broad to mean one theme."""
    least_group_share: float = 0.35
    """A group of cards is named after a theme that lists this part of them."""
    least_group_weight: float = 0.1
    """The mean weight of the group's cards in that theme must also reach this."""
    key_cards: int = 2


SETTINGS = NameSettings()


def name_themes(
    fitted: FittedThemes, tagged: pl.DataFrame, card_names: pl.Series
) -> dict[int, str]:
    """Name each theme, by its number, after its word, or else a tag, or else its first cards.

    `tagged` has rows of a `word` and a `card_id`. No two themes get the same name.
    """
    tags = _matches(fitted.cards, "number", tagged).rows_by_key("number")
    first = fitted.cards.group_by("number").agg(pl.col("card_id").head(SETTINGS.key_cards))
    key_cards = {number: card_names.gather(ids).to_list() for number, ids in first.iter_rows()}
    names: dict[int, str] = {}
    for number, word in fitted.themes.select("number", "word").iter_rows():
        of_tags = [tag.replace("-", " ").capitalize() for tag, _ in tags.get(number, [])]
        choices = [*([word] if word else of_tags), _after_cards(key_cards[number])]
        taken = {name.casefold() for name in names.values()}
        if free := [name for name in choices if name.casefold() not in taken]:
            names[number] = free[0]
    return names


def theme_lookup(
    theme_cards: pl.DataFrame, words: ThemeWords, tagged: pl.DataFrame
) -> pl.DataFrame:
    """List each `word` that leads to a `theme`. Where two are alike, the earlier row counts.

    The themes' own names come first, then the vocabulary with its synonyms, and then tags.
    """
    names = theme_cards["theme"].unique().sort()
    cells = words.shown_by.tocoo()
    shown = pl.DataFrame({"word": pl.Series(words.names).gather(cells.col), "card_id": cells.row})
    own = pl.DataFrame({"word": names, "theme": names})
    by_cards = [
        _matches(theme_cards, "theme", rows).select("word", "theme") for rows in (shown, tagged)
    ]
    vocabulary = pl.concat([own, by_cards[0]]).unique("word", keep="first", maintain_order=True)
    synonyms = (
        pl.DataFrame({"word": words.names, "synonym": words.synonyms})
        .explode("synonym")
        .drop_nulls()
        .join(vocabulary, on="word", maintain_order="left")
        .select(word="synonym", theme="theme")
    )
    found = pl.concat([vocabulary, synonyms, by_cards[1]])
    return found.unique("word", keep="first", maintain_order=True)


def name_groups(
    groups: Sequence[Sequence[str]], owners: Sequence[Hashable], theme_cards: pl.DataFrame
) -> list[str]:
    """Name some groups of cards, such as a graph's communities, whose key cards come first.

    A group takes the name of the theme that fits it best, or else that of its key cards. Where two
    groups of one owner, such as a graph or a commander, have one theme, the later ones add their
    first card.
    """
    if not groups:
        return []
    members = pl.DataFrame({"card": groups}, {"card": pl.List(pl.String)}).with_row_index("group")
    fits = (
        members.with_columns(size=pl.col("card").list.len())
        .explode("card")
        .join(theme_cards, on="card")
        .group_by("group", "theme")
        .agg(share=pl.len() / pl.first("size"), weight=pl.sum("weight").round(4) / pl.first("size"))
        .filter(
            pl.col("share") >= SETTINGS.least_group_share,
            pl.col("weight") >= SETTINGS.least_group_weight,
        )
        .sort("weight", "theme")
    )
    best = dict(fits.select("group", "theme").iter_rows())
    names: list[str] = []
    taken: set[tuple[Hashable, str]] = set()
    for group, (cards, owner) in enumerate(zip(groups, owners, strict=True)):
        if (theme := best.get(group)) is None:
            names.append(_after_cards(cards))
        else:
            names.append(f"{theme}: {front_name(cards[0])}" if (owner, theme) in taken else theme)
            taken.add((owner, theme))
    return names


def name_communities(communities: pl.DataFrame, theme_cards: pl.DataFrame) -> pl.DataFrame:
    """Add `name` to the communities of one graph, or of each `format` and `identity`.

    Their cards are listed with the key cards first.
    """
    key = [column for column in ("format", "identity", "community") if column in communities]
    groups = communities.group_by(key, maintain_order=True).agg("card")
    graphs = [row[:-1] for row in groups.select(key).iter_rows()]
    names = pl.Series(name_groups(groups["card"].to_list(), graphs, theme_cards), dtype=pl.String)
    return communities.join(groups.select(*key, name=names), on=key, maintain_order="left")


def _after_cards(cards: Sequence[str]) -> str:
    return " & ".join(map(front_name, cards[: SETTINGS.key_cards]))


def _matches(theme_cards: pl.DataFrame, key: str, worded: pl.DataFrame) -> pl.DataFrame:
    """Rows of a theme's `key`, a `word` that its first cards show and a `score`, best first.

    A rare word scores more than a common one that the same cards show.
    """
    first = theme_cards.filter(pl.int_range(pl.len()).over(key) < SETTINGS.first_cards)
    worded = worded.cast({"card_id": pl.Int32}).with_columns(cards=pl.len().over("word"))
    return (
        first.with_columns(pl.col("weight") / pl.col("weight").sum().over(key))
        .join(worded.filter(pl.col("cards") <= SETTINGS.most_word_cards), on="card_id")
        .group_by(key, "word")
        .agg(pl.sum("weight").round(6), pl.first("cards"))
        .filter(pl.col("weight") >= SETTINGS.least_match)
        .select(key, "word", score=pl.col("weight") / pl.col("cards").log1p())
        .sort("score", "word", key, descending=[True, False, False])
    )
