"""Sensorimotor tappings: which samples are a model's inputs and targets."""
