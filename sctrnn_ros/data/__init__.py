"""Demonstrations: reading bags and CSV, resampling and scaling."""
