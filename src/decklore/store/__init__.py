"""Internal: the data folder, its raw store and the published database."""
