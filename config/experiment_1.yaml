# Murata et al. (2013), section 3.1: a sine with time-dependent noise.
units: 10
tau: 2
initial_variance: 1
