"""Maps structures onto the target, once."""
