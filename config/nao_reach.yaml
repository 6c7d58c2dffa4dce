# The robot experiment of Murata et al. (2013), section 4.
joints: [HeadYaw, HeadPitch, RShoulderPitch, RShoulderRoll, RElbowYaw, RElbowRoll]
sensed: [HeadYaw, HeadPitch]
rate: 2.0
units: 30
tau: 2.0
initial_variance: 0.001
