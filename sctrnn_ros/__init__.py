"""Teach a robot by hand; a stochastic CTRNN learns the motion and how much it varies."""
