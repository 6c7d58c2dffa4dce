# Which command put the hand where it is. For the episode of `sctrnn tapping babble`.
groups:
  motor: [RShoulderPitch, RShoulderRoll, RElbowYaw, RElbowRoll]
  vision: [u, v]
inputs: {vision: [0]}
targets: {motor: [-1]}
