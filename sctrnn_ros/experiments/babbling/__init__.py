"""Experiments with a babbling arm, from Berthold et al."""
