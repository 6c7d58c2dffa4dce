# As it is from Jazzy on. Names, types and order of the fields fix the wire format.

float64 factor  # 0 pauses a trajectory controller, and 1 is its full speed
