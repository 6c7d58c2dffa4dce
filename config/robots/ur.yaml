# A Universal Robots arm behind ur_robot_driver. NOT RUN ON HARDWARE: read against the driver's
# source for Humble, Jazzy and Kilted. Later drivers call the controller joint_trajectory_controller.
driver: ros2_control
trajectory_topic: /scaled_joint_trajectory_controller/joint_trajectory
joints:
  [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
max_speed: 0.25  # Of the URDF's limits, which are up to 360 degrees a second.
