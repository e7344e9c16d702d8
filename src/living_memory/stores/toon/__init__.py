"""toon-memory's store."""
