"""Four skills on the simulated NAO, which finishes what the scripted teacher begins."""
