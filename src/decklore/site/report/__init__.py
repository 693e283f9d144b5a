"""Makes the static site that `decklore report` writes."""
