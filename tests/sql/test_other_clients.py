import duckdb


def public_tables(database):
    return [name for (name,) in database.sql("show tables").fetchall()]


def test_a_copy_needs_no_other_file_and_no_name(elsewhere, database):
    with duckdb.connect() as connection:
        connection.execute(f"attach '{elsewhere}' as any_name (read_only)")
        connection.execute("set enable_external_access = false")
        for table in public_tables(database):
            count = "select count(*) from {}" + f".{table}"
            expected = database.sql(count.format("other")).fetchall()
            assert connection.sql(count.format("any_name")).fetchall() == expected
