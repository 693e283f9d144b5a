"""The raw store: the decks, card lists and history that cannot be rebuilt."""
