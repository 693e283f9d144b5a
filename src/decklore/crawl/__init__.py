"""Fetches decks from sites and files from publishers, through one rate-limited HTTP client."""
