"""Leads: the passages of memory that are worth an agent's look. Nothing here is a verdict."""
