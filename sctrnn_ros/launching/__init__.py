"""What the launch files start. `ros2 launch` may run on a Python that has only ROS's libraries."""
