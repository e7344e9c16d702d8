"""What memory files name, and whether history shows that it is gone."""
