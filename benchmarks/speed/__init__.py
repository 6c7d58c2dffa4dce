"""How fast training and the controller are: `python -m benchmarks.speed`."""
