"""Closed features, from the feature table and from commit messages."""
