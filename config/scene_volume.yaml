# The places of `sctrnn demo --task volume`: four of the corners of a box that the hand can reach.
# All else is as in scene.yaml.
taught:
  - [0.16, -0.12, 0.03]
  - [0.16, -0.02, 0.09]
  - [0.2, -0.12, 0.09]
  - [0.2, -0.02, 0.03]
