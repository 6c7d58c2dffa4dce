rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    camera: bottom
    joints: RShoulderPitch,RShoulderRoll,RElbowYaw,RElbowRoll
    robot: sim
    sensed: HeadYaw,HeadPitch,SphereDistance
  duration:
    nanoseconds: 88500000000
  files:
  - duration:
      nanoseconds: 88500000000
    message_count: 1328
    path: demo_002.db3
    starting_time:
      nanoseconds_since_epoch: 1103700000000
  message_count: 1328
  relative_file_paths:
  - demo_002.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1103700000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 885
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 443
    topic_metadata:
      name: /recorder/sensed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  version: 8
