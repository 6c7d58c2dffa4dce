"""Scripts that the Makefile runs before the package is installed."""
