"""A module per publisher, which reduces its files to the small tables that decklore reads."""
