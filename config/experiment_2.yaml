# Murata et al. (2013), section 3.2: twelve Lissajous curves.
units: 60
tau: 2
initial_variance: 100
