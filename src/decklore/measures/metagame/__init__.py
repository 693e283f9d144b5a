"""Events, shares, results and trends."""
