"""The NAO's joints, limits, kinematics and NAOqi session."""
