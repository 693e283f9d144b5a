"""Internal: charts, graph drawings and the static site."""
