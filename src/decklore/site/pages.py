"""The HTML pages of the report."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from decklore.colours import IDENTITY_NAMES
from decklore.site.layout import GRAPH_KEY
from decklore.site.overview import cards_with_same_text, format_overview, health, is_invented
from decklore.site.palette import MANA
from decklore.site.partition import PartitionPages
from decklore.store.database import Database
from decklore.words import FORMAT_NAMES, counted, percent


def write_pages(database: Database, site: Path) -> None:
    templates = _templates(database)

    def write(path: str, template: str, **content: Any) -> None:
        page = templates.get_template(template).render(content, root="../" * path.count("/"))
        (site / path).parent.mkdir(exist_ok=True)
        (site / path).write_text(page, encoding="utf-8")

    default_format = database.choose_format(None)
    same_text, partition_pages = cards_with_same_text(database), PartitionPages(database)
    for format, decks in database.deck_counts.items():
        partitions = database.frame(
            "select * from partitions where format = ?", [format]
        ).to_dicts()
        overview = format_overview(database, format, same_text) if decks else {}
        for path in [f"{format}/index.html", *["index.html"] * (format == default_format)]:
            write(path, "overview.html", format=format, partitions=partitions, **overview)
        for partition in partitions:
            identity = partition["identity"]
            content = partition_pages.content(format, identity) if partition["decks"] else {}
            path = f"{format}/{identity}.html"
            write(path, "partition.html", format=format, partition=partition, **content)
    for kind in ("card", "commander"):
        write(f"{kind}.html", "lookup.html", format=default_format, kind=kind)


def _templates(database: Database) -> Environment:
    templates = Environment(
        loader=PackageLoader("decklore.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"counted": counted, "percent": percent, "number": "{:,}".format}
    templates.globals |= {
        "is_invented": is_invented(database),
        "built_at": datetime.fromtimestamp(database.folder.database.stat().st_mtime, UTC),
        "deck_counts": database.deck_counts,
        "health": health(database),
        "format_names": FORMAT_NAMES,
        "identity_names": IDENTITY_NAMES,
        "graph_key": GRAPH_KEY,
        "mana_colours": MANA,
    }
    return templates
