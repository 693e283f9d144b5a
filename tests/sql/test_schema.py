from tests.sql.schema_page import PAGE, schema_page


def test_everything_public_has_a_comment(database):
    listed = database.sql("""
        select table_name, comment from duckdb_tables() where schema_name = 'main'
        union all select view_name, comment from duckdb_views()
            where not internal and schema_name = 'main'
        union all select table_name || '.' || column_name, comment from duckdb_columns()
            where not internal and schema_name = 'main'
        union all select function_name, comment from duckdb_functions() where not internal
    """).fetchall()
    assert {"decks", "deck_cards", "deck_cards.card", "decks_with"} <= dict(listed).keys()
    assert [name for name, comment in listed if not comment] == []


def test_the_schema_page_matches_the_database(database):
    assert PAGE.read_text(encoding="utf-8") == schema_page(database), (
        "run `python tests/sql/schema_page.py`"
    )
