"""Thin rclpy shells around the rest of the package."""
