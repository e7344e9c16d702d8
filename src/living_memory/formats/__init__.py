"""File formats, as functions from text to values. Nothing here touches a disk."""
