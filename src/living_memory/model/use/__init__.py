"""What shows use and the passing of time: loads, learnings and closed features."""
