# Where a command puts the hand in the image. For the episode of `sctrnn tapping babble`.
groups:
  motor: [RShoulderPitch, RShoulderRoll, RElbowYaw, RElbowRoll]
  vision: [u, v]
inputs: {motor: [-1]}
targets: {vision: [0]}
