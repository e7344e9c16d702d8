"""What `init` adds to a repository."""
