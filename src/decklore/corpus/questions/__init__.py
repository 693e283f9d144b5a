"""A module for each question that `Corpus` answers."""
