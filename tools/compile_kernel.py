"""Fill Numba's cache during set-up, so that the first training and analysis do not wait for it."""

import numpy as np

from sctrnn_ros.analysis.dynamics import Dynamics
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

if __name__ == "__main__":
    print("Compiling the training kernel ...", flush=True)
    wave = np.sin(np.arange(50.0))[:, None]
    model = train([Demonstration(source="wave", channels=("x",), values=wave)], Settings(epochs=1))
    Dynamics(model.network).lyapunov_spectrum(1, steps=1)
