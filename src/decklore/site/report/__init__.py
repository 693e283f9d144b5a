"""The static site that `decklore report` writes."""
