"""What each agent loads, and which files it cannot load as meant."""
