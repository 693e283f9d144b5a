"""Times the work that fills a data folder and keeps it up to date."""

from collections.abc import Iterator

from benchmarks.speed.corpus import TimedCorpus
from benchmarks.speed.timing import Row, in_turns

_PUBLISHERS = ("mtgjson", "edhrec", "spellbook", "scryfall")


def first_run(corpus: TimedCorpus) -> Iterator[Row]:
    def once(*arguments: object) -> list:
        return [program.run(*arguments) for program in corpus.programs]

    corpus.start_afresh()
    with corpus.serving():
        if decks := corpus.deck_files():
            yield Row("command", "`import`", once("import", *decks))
        if not corpus.is_crossed:
            yield Row("command", "A first `refresh`", once("refresh"))
            return
        # Here the build is timed alone, since a faster report would hide a slower build.
        for publisher in _PUBLISHERS:
            once("crawl", publisher)
        yield Row("command", "A first `build`", once("build"))


def nights(corpus: TimedCorpus) -> Iterator[Row]:
    changes = {
        "with nothing new": lambda _: None,
        "with new prices and 100 decks": lambda _: corpus.bring_a_night(new_card_list=False),
        "with the day's card list too": lambda _: corpus.bring_a_night(new_card_list=True),
    }
    with corpus.serving():
        if corpus.is_crossed:
            yield Row("command", "A first `report`", [p.run("report") for p in corpus.programs])
        for label, change in changes.items():
            costs = in_turns(corpus.programs, corpus.runs, lambda p: p.run("refresh"), change)
            yield Row("command", f"`refresh` {label}", costs)


def edited_model(corpus: TimedCorpus) -> Iterator[Row]:
    def edit(number: int) -> None:
        for program in corpus.programs:
            (program.data / "models").mkdir(exist_ok=True)
            model = f"select commander, count(*) + {number} as decks from decks group by commander"
            (program.data / "models" / "mine.sql").write_text(model)

    costs = in_turns(corpus.programs, corpus.runs, lambda program: program.run("build"), edit)
    yield Row("command", "`build` after editing a model", costs)
