# Murata et al. (2013), section 3.3: a limit cycle with state-dependent noise.
units: 10
tau: 5
initial_variance: 1
