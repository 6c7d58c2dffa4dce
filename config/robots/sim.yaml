# The NAO of the embedded simulator. Its obstacles come from the scene.
driver: naoqi
physical: false
simulator: bridge
sensed:
  Sphere: {topic: /tracker/sphere, type: PointStamped, gaze: [HeadYaw, HeadPitch]}
teaching:  # The paper's four joints. Leave this out to teach both arms with wrists and hands.
  joints: [RShoulderPitch, RShoulderRoll, RElbowYaw, RElbowRoll]
