"""The learnings that teams commit as files."""
