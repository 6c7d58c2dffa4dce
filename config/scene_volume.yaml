# The places of `sctrnn demo --task volume`: the corners, the middles of the faces and the centre of
# a box that the hand can reach. All else is as in scene.yaml.
taught:
  - [0.16, -0.12, 0.03]
  - [0.16, -0.12, 0.09]
  - [0.16, -0.07, 0.06]
  - [0.16, -0.02, 0.03]
  - [0.16, -0.02, 0.09]
  - [0.18, -0.12, 0.06]
  - [0.18, -0.07, 0.03]
  - [0.18, -0.07, 0.06]
  - [0.18, -0.07, 0.09]
  - [0.18, -0.02, 0.06]
  - [0.2, -0.12, 0.03]
  - [0.2, -0.12, 0.09]
  - [0.2, -0.07, 0.06]
  - [0.2, -0.02, 0.03]
  - [0.2, -0.02, 0.09]
