"""Finding components by name."""
