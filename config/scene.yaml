# The simulated workplace, for MuJoCo and Webots alike.
# Metres in the robot's torso frame: x forward, y left, z up.
floor: -0.13
bench:
  centre: [0.17, -0.07, -0.036]
  size: [0.22, 0.52, 0.012]

# A foam ball on a thin stand. The positions are 7 cm apart and the last is on the midline.
sphere_radius: 0.02
taught:
  - [0.2, -0.14, 0.05]
  - [0.2, -0.07, 0.05]
  - [0.2, 0.0, 0.05]

# The top camera cannot look this far down.
camera: bottom

# Radians at the start: seated, with the right hand lying on the bench. Other joints are at 0.
posture:
  HeadYaw: -0.3
  HeadPitch: -0.1
  RShoulderPitch: 0.85
  RShoulderRoll: -0.55
  RElbowYaw: 1.3
  RElbowRoll: 0.5
  LShoulderPitch: 1.45
  LShoulderRoll: 0.15
  LElbowYaw: -1.5
  LElbowRoll: -1.45
  LHipPitch: -1.53
  RHipPitch: -1.53
