"""The hook managers that `init` can reach."""
