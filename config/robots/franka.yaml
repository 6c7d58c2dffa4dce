# A Franka FR3 with its hand, behind franka_fr3_moveit_config's moveit.launch.py.
# NOT RUN ON HARDWARE: read against the source of franka_ros2 2.5.0 and 3.4.0.
driver: ros2_control
trajectory_topic: /fr3_arm_controller/joint_trajectory
joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
# Not /joint_states, where the finger is always 0 and old positions get new stamps.
joint_states_topic: /franka/joint_states
max_speed: 0.3  # Of the URDF's limits.
gripper:
  joint: fr3_finger_joint1
  joint_states_topic: /franka_gripper/joint_states
  action: /franka_gripper/gripper_action
  max_effort: 20  # Newtons.
  # Metres for each finger. The hand grips only if its target is under its width, and gives up if
  # the fingers end over 2.5 mm from that target.
  squeeze: -0.0015
guiding_controller:
  name: gravity_compensation_example_controller
  type: franka_example_controllers/GravityCompensationExampleController
