"""Training and evaluating a grid of settings and seeds, on one machine or on many."""
