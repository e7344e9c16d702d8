"""Finds the dead parts of a repository's agent rules and memory."""

__version__ = "0.4.0"
