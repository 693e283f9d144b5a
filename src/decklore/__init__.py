"""Commander decklists, synergy and draw odds on your own machine."""
