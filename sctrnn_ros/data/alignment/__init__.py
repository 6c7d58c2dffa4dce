"""Demonstrations on one time base, and their mean as a function of the place."""
