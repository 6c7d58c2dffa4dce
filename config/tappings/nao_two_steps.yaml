# The NAO's reach, with the arm's last two poses as input. For `sctrnn train --tapping`.
groups:
  head: [HeadYaw, HeadPitch]
  arm: [RShoulderPitch, RShoulderRoll, RElbowYaw, RElbowRoll]
inputs: {head: [-1], arm: [-2, -1]}
targets: {head: [0], arm: [0]}
