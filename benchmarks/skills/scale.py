"""How the file, the training and a step of recognition grow with the number of skills.

python -m benchmarks.skills.scale
"""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sctrnn_ros
from benchmarks.markdown import print_markdown
from sctrnn_ros.control.recognition.recogniser import Recogniser
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.skills import Skills

COUNTS, STEPS, EPOCHS = (1, 10, 50, 100), 60, 100
CHANNELS = ("x", "y", *(f"joint {number}" for number in range(7)))
HEADER = (
    "Skills",
    "File (kB)",
    "Training (s)",
    "Building (s)",
    "Mean step (ms)",
    "Slowest step (ms)",
    "Named",
)


def shown(skill: int, rng: np.random.Generator) -> Demonstration:
    """Return a 6 s motion of seven joints from a common start, to a goal that two sensors shift."""
    s = np.linspace(0, 1, STEPS)[:, None]
    done, own = s**3 * (10 - 15 * s + 6 * s**2), np.random.default_rng(skill).normal(size=(4, 7))
    place = rng.uniform(-0.2, 0.2, 2)
    joints = done * (own[0] + place @ own[2:]) + np.sin(np.pi * done) * rng.normal(own[1] / 2, 0.02)
    values = np.hstack([np.tile(place, (STEPS, 1)), joints])
    return Demonstration(source=f"skill {skill}", channels=CHANNELS, values=values, rate=10)


def learn(skill: int) -> tuple[Model, float]:
    """Return a skill, and the CPU time that it took to train."""
    rng, began = np.random.default_rng([skill, 1]), time.process_time()
    data = [shown(skill, rng) for _ in range(6)]
    model = sctrnn_ros.train(data, sensed=CHANNELS[:2], epochs=EPOCHS, threads=1)
    return replace(model, skill=str(skill)), time.process_time() - began


def row(learned: list[tuple[Model, float]]) -> list[str]:
    """Put skills in one file, and recognise an unseen demonstration of each. Times are CPU time."""
    rng, count = np.random.default_rng(0), len(learned)
    training = sum(seconds for _, seconds in learned)
    with TemporaryDirectory() as folder:
        path = Path(folder, "model")
        Skills(model for model, _ in learned).save(path)
        skills, size = Skills.load(path), path.stat().st_size
    began = time.process_time()
    recogniser = Recogniser(skills)
    building = time.process_time() - began
    seconds, named = [], 0
    for skill in range(count):
        recogniser.reset()
        for values in shown(skill, rng).values:
            began = time.process_time()
            last = recogniser.step(dict(zip(CHANNELS, values, strict=True)))
            seconds.append(time.process_time() - began)
        named += last.skill == str(skill)
    steps = (f"{1e3 * each(seconds):.1f}" for each in (np.mean, np.max))
    times = f"{training:.1f}", f"{building:.2f}", *steps
    return [str(count), f"{size / 1e3:.0f}", *times, f"{named} of {count}"]


if __name__ == "__main__":
    learn(0)  # Loads the kernel.
    everything = [learn(skill) for skill in range(max(COUNTS))]
    print_markdown(HEADER, (row(everything[:count]) for count in COUNTS))
