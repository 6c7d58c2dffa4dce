# A Universal Robots arm behind ur_robot_driver.
# NOT RUN ON HARDWARE: read against the driver's source from Humble to Lyrical.
driver: ros2_control
trajectory_topic:  # Whichever is active. From Lyrical on there is only the second.
  - /scaled_joint_trajectory_controller/joint_trajectory
  - /joint_trajectory_controller/joint_trajectory
joints:
  [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
max_speed: 0.25  # Of the URDF's limits, which are up to 360 degrees a second.
hand: tool0
guiding_controller:
  name: freedrive_mode_controller
  enable_topic: /freedrive_mode_controller/enable_freedrive_mode
