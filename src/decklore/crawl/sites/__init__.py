"""Holds one adapter for each deck site. An adapter builds requests and parses replies."""
