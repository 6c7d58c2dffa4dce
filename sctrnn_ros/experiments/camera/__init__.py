"""The desk arm calibrates a webcam, and learns to pick and place from its pixels alone."""
