"""Tournaments: from what each source says of its decks to events and their entries.

A *report* is one source's account of one event. `reports` cleans each, `repeats` finds those that
tell of the same event, and `merge` joins them.
"""
