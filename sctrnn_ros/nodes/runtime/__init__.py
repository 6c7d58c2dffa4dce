"""What nodes share: the base class, lockstep and loopback."""
