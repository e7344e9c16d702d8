"""The project's code: which files are code, how they declare names, and which words they have."""
