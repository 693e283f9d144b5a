"""The stages of a build. Each fills some of the published tables."""
