"""One set of measures and one verdict, for training and for `evaluate` alike."""
