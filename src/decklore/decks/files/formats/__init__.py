"""The parsers that turn each format of deck file into a `Listing`, and the words they share."""
