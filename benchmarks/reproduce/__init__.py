"""Experiments 1 to 3 of Murata et al. (2013), beside the figures that the paper gives."""
