"""What the globs of scoped rules reach, now and in history."""
