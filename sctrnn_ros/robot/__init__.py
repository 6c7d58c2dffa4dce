"""What a robot is: its joints, limits and kinematics."""
