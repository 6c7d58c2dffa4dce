# An SO-101 behind so_arm101_description's controllers_bringup.launch.py (ros2_so_arm100), launched
# with hardware_type:=real. That stack has no leader arm; so101.yaml is for one that has.
# NOT RUN ON HARDWARE: read against that package's source of February 2026.
name: so101
driver: ros2_control
trajectory_topic: /joint_trajectory_controller/joint_trajectory
joints:
  [shoulder_pan_joint, shoulder_lift_joint, elbow_flex_joint, wrist_flex_joint, wrist_roll_joint]
max_speed: 0.15  # Of the URDF's 10 rad/s, which is more than the servos can do.
gripper:
  joint: gripper_joint
  action: /gripper_controller/gripper_cmd
  squeeze: -0.05  # Radians. Its servo pushes only as hard as it is short of its target.
