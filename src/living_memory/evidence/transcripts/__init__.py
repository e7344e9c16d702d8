"""The agents' own logs, which are read only after this developer has asked."""
