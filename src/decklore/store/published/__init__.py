"""The published database and parquet files: writing them and reading them."""
