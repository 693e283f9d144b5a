"""One module per publisher of bulk files."""
