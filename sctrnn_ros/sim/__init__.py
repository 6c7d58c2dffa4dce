"""Simulated bodies and the scripted teacher."""
