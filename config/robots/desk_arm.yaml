# The embedded simulator's second robot: an arm with a parallel gripper, and a cube and a pad on its table.
driver: ros2_control
physical: false
simulator: arm_bridge
urdf: ../../resource/desk_arm.urdf
trajectory_topic: /arm_controller/joint_trajectory
joints: [shoulder_pan, shoulder_lift, elbow, wrist_pitch, wrist_roll]
hand: grip
guiding_controller: guiding_controller
gripper:
  joint: finger
  command_topic: /gripper_controller/commands
  squeeze: -0.005
sensed:
  Cube: {topic: /cube/pose, type: PoseStamped}
  Pad: {topic: /pad/pose, type: PoseStamped}
obstacles:
  table: {centre: [0.15, 0.0, -0.02], size: [0.8, 1.0, 0.04]}
