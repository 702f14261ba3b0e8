"""Benchmarks and fitting scripts. Run each as ``python -m benchmarks.NAME``."""
