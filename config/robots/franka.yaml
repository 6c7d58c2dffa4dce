# A Franka FR3 with its hand, behind franka_fr3_moveit_config's moveit.launch.py.
# NOT RUN ON HARDWARE: read against the source of franka_ros2 2.5.0.
driver: ros2_control
trajectory_topic: /fr3_arm_controller/joint_trajectory
joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
max_speed: 0.3  # Of the URDF's limits.
# Check that this joint follows the fingers in /joint_states. In 2.5.0 the launch file listens to
# fr3_gripper/joint_states for it, and needs franka_gripper/joint_states in its source_list.
gripper:
  joint: fr3_finger_joint1
  action: /franka_gripper/gripper_action
  max_effort: 20  # Newtons.
