"""The local server, and its deck page."""
