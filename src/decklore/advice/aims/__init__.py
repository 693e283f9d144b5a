"""What advice steers towards within the player's limits: a bracket, themes, and value for money."""
