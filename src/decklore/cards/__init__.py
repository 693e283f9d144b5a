"""Internal: MTGJSON files, the card list and name resolution."""
