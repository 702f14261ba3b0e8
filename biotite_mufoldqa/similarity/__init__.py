"""The compiled superposition search and the measures on it."""
