"""The reach for a sphere anywhere in a box."""
