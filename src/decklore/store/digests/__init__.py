"""A module per publisher, which boils its files down to the small tables that decklore reads."""
