# Targets for the named joints. Names, types and order of the fields fix the wire format.

std_msgs/Header header
string[] joint_names
float32[] joint_angles  # radians, one for each name
float32 speed           # share of each joint's top speed, above 0 and at most 1
uint8 relative          # 0 for absolute angles, otherwise they are added to the present ones
