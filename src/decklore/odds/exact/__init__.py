"""Computes probabilities as exact fractions. The entry point is `solver.solve`."""
