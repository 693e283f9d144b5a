from decklore.corpus.played_with import played_with as select_decks

__all__ = ["select_decks"]
