"""Writes docs/schema.md from the comments in sql/. Run `python tests/sql/schema_page.py`."""

from pathlib import Path
from textwrap import fill

import duckdb

from decklore.pipeline.run import STAGES

CHECKOUT = Path(__file__).resolve().parents[2]
PAGE = CHECKOUT / "docs" / "schema.md"

INTRODUCTION = """\
# Schema

The tables, views and macros of `decklore.duckdb`. Those on this page are public, and keep their
names and meanings. The `internal` schema is not: it may change in any release. [SQL](sql.md) says
how to run queries.

A *partition* is one format and one colour identity. Cards are given by their full names, so most
questions need no join with `cards`.

<!-- Made from the comments in sql/ by `python tests/sql/schema_page.py`. -->
"""

RELATIONS = """
    select table_name, 'Table', comment from duckdb_tables() where schema_name = 'main'
    union all
    select view_name, 'View', comment from duckdb_views()
    where not internal and schema_name = 'main'
    order by all
"""
COLUMNS = """
    select column_name, lower(data_type), comment
    from duckdb_columns()
    where schema_name = 'main' and table_name = ?
    order by column_index
"""
MACROS = """
    select function_name, parameters, function_type, comment
    from duckdb_functions()
    where not internal and database_name = current_database() and schema_name = 'main'
    order by function_name
"""


def schema_page(connection):
    relations = connection.execute(RELATIONS).fetchall()
    parts = [INTRODUCTION.rstrip()]
    parts.append(
        table(("Name", "Rows"), [(f"[`{name}`](#{name})", note) for name, _, note in relations])
    )
    parts.append("## Macros")
    parts.append("[SQL](sql.md#macros-over-the-bitsets) has examples. `without` is optional.")
    macros = [
        (f"`{name}({', '.join(parameters)})`", "a value" if kind == "macro" else "a table", note)
        for name, parameters, kind, note in connection.execute(MACROS).fetchall()
    ]
    parts.append(table(("Macro", "Gives", "Meaning"), macros))
    parts.append("## Tables and views")
    stages = {name: stage.name for stage in STAGES for name in stage.tables}
    for name, kind, note in relations:
        columns = connection.execute(COLUMNS, [name]).fetchall()
        rows = [(f"`{column}`", f"`{type}`", comment) for column, type, comment in columns]
        stage = f" The build's stage `{stages[name]}` fills it." if name in stages else ""
        parts += [f"### {name}", fill(f"{kind}. {note}{stage}", 100)]
        parts.append(table(("Column", "Type", "Meaning"), rows))
    return "\n\n".join(parts) + "\n"


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(map(escaped, line))} |" for line in lines)


def escaped(text):
    return text.replace("|", r"\|").replace("*", r"\*")


def empty_database():
    connection = duckdb.connect().execute("create schema internal")
    for folder in ("internal", "tables", "macros", "models"):
        for script in sorted((CHECKOUT / "sql" / folder).glob("*.sql")):
            connection.execute(script.read_text(encoding="utf-8"))
    return connection


if __name__ == "__main__":
    PAGE.write_text(schema_page(empty_database()), encoding="utf-8")
