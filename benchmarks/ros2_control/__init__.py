"""Teach, train and run against the real joint_trajectory_controller, on mock hardware."""
