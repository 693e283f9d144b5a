import polars as pl

from decklore.measures.commanders.average_deck import average_decks


def test_too_few_known_spells_are_made_up_with_the_formats_and_not_with_lands():
    # Card 0 is the basic land and card 1 the commander. Of the spells, the odd ones are blue.
    ids = pl.col("card_id")
    cards = pl.DataFrame({"card_id": range(200)}, {"card_id": pl.Int32}).with_columns(
        is_basic=ids == 0,
        types=pl.concat_list(pl.when(ids == 0).then(pl.lit("Land")).otherwise(pl.lit("Creature"))),
        identity=pl.when(ids > 1, ids % 2 == 1).then(pl.lit("U")).otherwise(pl.lit("B")),
        mana_cost=pl.lit("{B}"),
        produces=pl.lit("B"),
        copy_limit=1,
        is_legal=ids != 2,
        chance=1 - ids / 200,
    )
    commanders = pl.DataFrame(
        {"commander": ["A"], "leaders": [[1]], "identity": ["B"], "lands": [35.0], "weight": [9.0]}
    )
    known = [0, 4, 196, 198]
    played = cards.filter(ids.is_in(known)).select(
        "card_id", commander=pl.lit("A"), chance=1.0, weight=9.0
    )
    deck = dict(average_decks(commanders, played, cards).select("card_id", "quantity").rows())
    assert deck == {0: 35} | dict.fromkeys([1, 196, 198, *range(4, 128, 2)], 1)
