"""Internal: the commands. Each parses its arguments, calls one thing and prints."""
