"""Faults injected into real node processes. Run them with `python -m benchmarks.drills`."""
