"""The quality estimates, one per file."""
