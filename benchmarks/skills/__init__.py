"""Several skills in one model: how well they are learned, recognised and taken over."""
