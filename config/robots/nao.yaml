# A physical NAO behind naoqi_driver2. Its URDF is the package's resource/nao.urdf.
driver: naoqi
sensed:
  Sphere: {topic: /tracker/sphere, type: PointStamped, gaze: [HeadYaw, HeadPitch]}
teaching:  # The paper's four joints. Leave this out to teach both arms with wrists and hands.
  joints: [RShoulderPitch, RShoulderRoll, RElbowYaw, RElbowRoll]
