"""Internal: advice for a deck, from plain values. Nothing here reads the database."""
