"""AIOSON's database, which is only ever read."""
