"""The desk arm learns to pick up a cube wherever it lies, and to put it on a pad."""
