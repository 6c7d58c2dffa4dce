"""Meta-World's 50 tasks, learned from a few runs of its scripted experts."""
