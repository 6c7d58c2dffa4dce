# An SO-101 follower behind so101_bringup (github.com/legalaspro/so101-ros-physical-ai), launched
# with arm_controller:=trajectory_controller. NOT RUN ON HARDWARE: read against its commit 58318c9.
driver: ros2_control
trajectory_topic: /follower/trajectory_controller/joint_trajectory
joint_states_topic: /follower/joint_states
description_topic: /follower/robot_description
joints: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll, gripper]
max_speed: 0.15  # Of the URDF's 10 rad/s, which is more than the servos can do.
hand: gripper_frame_link
gripper:
  joint: gripper
  squeeze: -0.05  # Radians. Its servo pushes only as hard as it is short of its target.
# By a data set's robot_type. LeRobot's zero is the middle of the range that was calibrated.
lerobot:
  so_follower:  # Degrees.
    shoulder_pan: {name: shoulder_pan.pos, values: [0, 180], positions: [0, 3.14159265]}
    shoulder_lift: {name: shoulder_lift.pos, values: [0, 180], positions: [0, 3.14159265]}
    elbow_flex: {name: elbow_flex.pos, values: [0, 180], positions: [0, 3.14159265]}
    wrist_flex: {name: wrist_flex.pos, values: [0, 180], positions: [0, 3.14159265]}
    wrist_roll: {name: wrist_roll.pos, values: [0, 180], positions: [0, 3.14159265]}
    gripper: {name: gripper.pos, values: [0, 100], positions: [-0.174533, 1.74533]}
  so101_follower:  # Older data sets: percent of the calibrated range, for which the URDF's stands.
    shoulder_pan: {name: shoulder_pan.pos, values: [-100, 100], positions: [-1.91986, 1.91986]}
    shoulder_lift: {name: shoulder_lift.pos, values: [-100, 100], positions: [-1.74533, 1.74533]}
    elbow_flex: {name: elbow_flex.pos, values: [-100, 100], positions: [-1.69, 1.69]}
    wrist_flex: {name: wrist_flex.pos, values: [-100, 100], positions: [-1.65806, 1.65806]}
    wrist_roll: {name: wrist_roll.pos, values: [-100, 100], positions: [-2.74385, 2.84121]}
    gripper: {name: gripper.pos, values: [0, 100], positions: [-0.174533, 1.74533]}
