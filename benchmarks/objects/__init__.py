"""Tasks with objects, in worlds that have kinematics alone and need no nodes."""
