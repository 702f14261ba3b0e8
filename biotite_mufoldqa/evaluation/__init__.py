"""Metrics and weight fitting, on plain arrays."""
