"""Many targets on an executor."""
