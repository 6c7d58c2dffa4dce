"""The training kernel: the forward pass and back-propagation through time, fused in Numba."""
