"""Telling which skill a motion is, and how far it has come."""
