"""The closed loop, its sources of targets and its guards. No ROS; the clock is passed in."""
