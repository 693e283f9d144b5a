"""Fetches bulk files, with one module for each publisher."""
