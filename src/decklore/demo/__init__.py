"""Internal: a generated world, and the local site that serves it."""
