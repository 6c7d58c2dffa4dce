"""What stands between a source of targets and the arm."""
