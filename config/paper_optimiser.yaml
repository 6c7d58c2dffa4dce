# Training as Murata et al. (2013) do it, sections 2.3 and 2.4: heavy-ball momentum of 0.9, weights
# drawn from ±1/M and no regulariser. Add --units, --tau and --initial-variance for an experiment.
optimiser: momentum
learning_rate: 0.0001  # Of the mean loss, which is the paper's scaling by length and channels.
epochs: 500000
tau: 2
blend: false
carry: 0
sensed_carry: 0
input_noise: 0
weight_decay: 0
