"""Internal: the answers behind `Corpus` and the commands, read from the published database."""
