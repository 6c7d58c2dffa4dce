"""The parts of the simulated bridge."""
