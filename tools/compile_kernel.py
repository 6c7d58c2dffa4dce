"""Fill Numba's cache during set-up, so that a user's first training does not wait for it."""

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

if __name__ == "__main__":
    print("Compiling the training kernel ...", flush=True)
    wave = np.sin(np.arange(50.0))[:, None]
    train([Demonstration(source="wave", channels=("x",), values=wave)], Settings(epochs=1))
