"""Finding the red sphere in images, and keeping the head on it."""
