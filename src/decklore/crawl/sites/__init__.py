"""One adapter per site: each builds requests and parses replies, and does no I/O."""
