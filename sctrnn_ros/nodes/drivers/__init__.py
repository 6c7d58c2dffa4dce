"""How nodes talk to a robot's driver."""
