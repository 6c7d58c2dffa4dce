"""Small made-up demonstrations, and models of them that are trained once for each test run."""

from functools import cache

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

PERIOD = 20


def shown(values, channels=("x", "y"), **fields):
    return Demonstration(source="made up", channels=channels, values=values, **fields)


def circle(steps=400, *, seed=0, noise=0.02, radius=1.0):
    """A circle about (10, -5), so that nothing works by the luck of a zero mean."""
    angle = 2 * np.pi * np.arange(steps) / PERIOD
    curve = radius * np.column_stack([np.cos(angle), np.sin(angle)]) + (10, -5)
    return np.random.default_rng(seed).normal(curve, noise)


def stroke(steps, *, seed):
    """A one-shot motion from the origin to (1, 0), by an arc whose height varies."""
    s = np.linspace(0, 1, steps)
    done = s**3 * (10 - 15 * s + 6 * s**2)
    height = np.random.default_rng(seed).normal(0.5, 0.05)
    return np.column_stack([done, height * np.sin(np.pi * done)])


@cache
def circle_model():
    """Circles whose radius is the sensed channel `size`."""
    data = [
        shown(np.column_stack([circle(200, seed=n, radius=r), [r] * 200]), ("x", "y", "size"))
        for n, r in enumerate((1.0, 2.0, 1.0, 2.0, 1.5, 1.5))
    ]
    return train(data, Settings(units=16, sensed=("size",)))


@cache
def stroke_model():
    """Strokes of so many steps that the network takes several at once."""
    return train([shown(stroke(200 + 10 * n, seed=n)) for n in range(5)], Settings(units=16))
