"""What makes a demonstration worth recording."""
