"""This package has a parser for each format of deck file, and the vocabulary that they share."""
