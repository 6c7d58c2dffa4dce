"""Measurements of the package. Each is run as `python -m benchmarks.NAME`."""
