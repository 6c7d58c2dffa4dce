"""Choosing the source of targets from what the user gave."""

import numpy as np

from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.control.playback import RATE, Playback
from sctrnn_ros.control.source import Source
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.description import Robot


def choose_source(
    *, model: str, playback: str, robot: Robot, rng: np.random.Generator, noise: float = 1.0
) -> Source:
    """Open a model or a demonstration. With neither, a simulator gets the shipped model."""
    if model and playback:
        raise SctrnnError("both a model and a demonstration to play back were given. Give one.")
    if playback:
        from sctrnn_ros.data.reader import read_demonstrations  # Slow to import, and seldom needed.

        first, *others = read_demonstrations([playback], max_rate=RATE)
        if others:
            raise SctrnnError(f"{playback} holds several demonstrations. Name one: {first.source}")
        return Playback(first, robot)
    if not model and robot.physical:
        raise SctrnnError(
            "a physical robot has no default model. Give one that was taught on it "
            "('sctrnn record' with the same --robot, then 'sctrnn train')."
        )
    path = model or share_path("models", "nao_reach.safetensors")
    return NetworkSource(Model.load(path), rng=rng, noise=noise)
