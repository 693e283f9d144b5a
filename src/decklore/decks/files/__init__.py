"""Internal: one parser for each family of deck files, all giving a `Listing`."""
