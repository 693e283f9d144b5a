"""This internal package holds the card list: it reads MTGJSON's files, names and rules text."""
