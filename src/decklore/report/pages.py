"""The HTML pages of the report."""

from pathlib import Path

from jinja2 import Environment, PackageLoader

from decklore.store.published import Database


def write_pages(database: Database, site: Path) -> None:
    templates = Environment(loader=PackageLoader("decklore.report"), autoescape=True)
    page = templates.get_template("overview.html").render(decks=database.deck_counts)
    (site / "index.html").write_text(page, encoding="utf-8")
