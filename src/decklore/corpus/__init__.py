"""Internal: `Corpus`, the only reader of the published tables, and its queries."""
