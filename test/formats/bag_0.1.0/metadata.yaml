rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    camera: bottom
    robot: sim
  duration:
    nanoseconds: 5500000000
  files:
  - duration:
      nanoseconds: 5500000000
    message_count: 56
    path: demo_001.db3
    starting_time:
      nanoseconds_since_epoch: 1006800000000
  message_count: 56
  relative_file_paths:
  - demo_001.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1006800000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 56
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 0
    topic_metadata:
      name: /joint_commands
      offered_qos_profiles: ''
      serialization_format: cdr
      type: trajectory_msgs/msg/JointTrajectory
      type_description_hash: RIHS01_179b33eba59d676f6d967ac71fe35e7ca2f64b2f3928f4a018cec115e213796e
  version: 8
