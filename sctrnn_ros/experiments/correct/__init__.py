"""A wall appears in the way of a pick, and one correction teaches the arm to clear it."""
