# The embedded simulator's second robot: an arm with a parallel gripper, and a cube on its table.
driver: ros2_control
physical: false
simulator: arm_bridge
urdf: ../../resource/desk_arm.urdf
trajectory_topic: /arm_controller/joint_trajectory
joints: [shoulder_pan, shoulder_lift, elbow, wrist_pitch, wrist_roll]
gripper:
  joint: finger
  command_topic: /gripper_controller/commands
  squeeze: -0.005
sensed:
  Cube: {topic: /cube/position, type: PointStamped}
obstacles:
  table: {centre: [0.15, 0.05, -0.02], size: [0.7, 0.8, 0.04]}
