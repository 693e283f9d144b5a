"""This package holds the normaliser of rules text, and the modules that read facts from it."""
