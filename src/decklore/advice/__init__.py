"""Scoring, choosing cards and judging mana: plain values in and out."""
