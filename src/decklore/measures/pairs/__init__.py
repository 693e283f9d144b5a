"""Which cards go together: influence, strong pairs, graphs and partners."""
