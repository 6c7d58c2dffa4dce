"""The files that are read and written: bags, CSV and YAML."""
