"""Internal: from the raw store to the published tables."""
