"""Sphere detection, gaze, the closed loop and its guards. No ROS; the clock is passed in."""
