"""What the teacher did: phases, frames, the mean motion and its spread, waits and outcomes."""
