"""Reads the data behind the site's pages from the published database."""
