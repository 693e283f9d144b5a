"""Internal: measures over arrays and frames. Nothing here reads or writes a file."""
