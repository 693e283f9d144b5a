"""Internal: one polite client, and one small adapter per site."""
