"""The demos and the babbling: whole experiments, run through the nodes."""
