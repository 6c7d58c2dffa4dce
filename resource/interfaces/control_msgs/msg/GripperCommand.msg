# A gripper's target. Names, types and order of the fields fix the wire format.

float64 position
float64 max_effort
