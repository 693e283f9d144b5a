"""One normaliser of rules text, and all that is read from it but mana."""
