"""From the raw store to the accepted decks, which every stage reads."""
