"""LeRobot's ACT on nine scripted picks: `python -m benchmarks.act`.

It needs `lerobot`, whose pins differ from ours, so it runs in an environment of its own.
"""

import argparse
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from lerobot.configs.types import FeatureType, PolicyFeature
from lerobot.policies.act.configuration_act import ACTConfig
from lerobot.policies.act.modeling_act import ACTPolicy

from benchmarks.markdown import print_markdown
from benchmarks.tasks import pick
from sctrnn_ros.data.demonstration import Demonstration

CUBES = 100
STEPS = 150
BATCH = 8
SENSED = len(pick.SENSED)
SIZES: dict[str, dict[str, Any]] = {
    "small": {
        "dim_model": 128,
        "dim_feedforward": 512,
        "n_heads": 4,
        "n_encoder_layers": 2,
        "n_vae_encoder_layers": 2,
        "chunk_size": 20,
        "n_action_steps": 20,
        "optimizer_lr": 1e-4,
    },
    "default": {},
}
"""LeRobot's defaults are meant for a GPU. The small network takes far more steps in the time."""


class Act:
    """LeRobot's policy, loss and optimiser, fed from memory so that all the time is learning."""

    def __init__(self, demonstrations: Sequence[Demonstration], size: str) -> None:
        rows = np.concatenate([each.values for each in demonstrations])
        self._mean, self._deviation = rows.mean(axis=0), rows.std(axis=0)
        self._rows = self._scaled(rows)
        lengths = [len(each.values) for each in demonstrations]
        self._last = torch.tensor(np.repeat(np.cumsum(lengths) - 1, lengths))
        joints = (len(pick.CHANNELS) - SENSED,)
        self._config = ACTConfig(
            input_features={
                "observation.state": PolicyFeature(FeatureType.STATE, joints),
                "observation.environment_state": PolicyFeature(FeatureType.ENV, (SENSED,)),
            },
            output_features={"action": PolicyFeature(FeatureType.ACTION, joints)},
            device="cpu",
            **SIZES[size],
        )
        self._policy = ACTPolicy(self._config)

    def train(self, cpu_seconds: float) -> int:
        """Learn until the budget is spent, and return the number of steps taken."""
        preset = self._config.get_optimizer_preset()
        optimiser = preset.build(self._policy.get_optim_params())
        end, steps = time.process_time() + cpu_seconds, 0
        self._policy.train()
        while time.process_time() < end:
            now = torch.randint(len(self._rows), (BATCH,))
            ahead = now[:, None] + 1 + torch.arange(self._config.chunk_size)
            last = self._last[now, None]
            batch = _observation(self._rows[now]) | {
                "action": self._rows[torch.minimum(ahead, last), SENSED:],
                "action_is_pad": ahead > last + 1,
            }
            optimiser.zero_grad()
            self._policy.forward(batch)[0].backward()
            torch.nn.utils.clip_grad_norm_(self._policy.parameters(), preset.grad_clip_norm)
            optimiser.step()
            steps += 1
        return steps

    def roll_out(self, starts: np.ndarray, *, share: float) -> np.ndarray:
        """Carry out `share` of each chunk of actions. The arm follows them exactly."""
        runs = np.repeat(starts[:, None], STEPS + 1, axis=1)
        stride = round(share * self._config.chunk_size)
        for now in range(0, STEPS, stride):
            chunk = self._policy.predict_action_chunk(_observation(self._scaled(runs[:, now])))
            actions = chunk.numpy() * self._deviation[SENSED:] + self._mean[SENSED:]
            actions[..., -1] = actions[..., -1] > 0.5
            runs[:, now + 1 : now + 1 + stride, SENSED:] = actions[:, : min(stride, STEPS - now)]
        return runs

    def _scaled(self, rows: np.ndarray) -> torch.Tensor:
        return torch.tensor((rows - self._mean) / self._deviation, dtype=torch.float32)


def main() -> None:
    """Train ACT for some CPU time, and print its misses with the best way to use its chunks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=843, help="the CPU time to train for")
    parser.add_argument("--size", choices=SIZES, default="small")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    taught = [pick.demonstrate(cube, rng) for cube in pick.places(rng)]
    cubes = rng.uniform(pick.TABLE[0], pick.TABLE[1], (CUBES, 2))
    starts = np.array([pick.demonstrate(cube, rng).values[0] for cube in cubes])
    act = Act(taught, args.size)
    steps = act.train(args.seconds)
    tried = {x: pick.misses(act.roll_out(starts, share=x)) for x in (1, 0.5, 0.25, 0.1)}
    share = min(tried, key=lambda x: np.median(tried[x]))
    name = f"ACT, {args.size}: {steps:,} steps, {share:.0%} of each chunk"
    header = ("Learner", "CPU time", "Median miss", "90th percentile", "Within 1 cm")
    print_markdown(header, [_row(name, args.seconds, tried[share])])


def _observation(rows: torch.Tensor) -> dict[str, torch.Tensor]:
    return {
        "observation.environment_state": rows[:, :SENSED],
        "observation.state": rows[:, SENSED:],
    }


def _row(name: str, seconds: float, misses: np.ndarray) -> list[str]:
    sizes = np.quantile(misses, [0.5, 0.9], method="higher")
    cells = (f"{1000 * size:.1f} mm" if np.isfinite(size) else "never closes" for size in sizes)
    return [name, f"{seconds:.0f} s", *cells, f"{np.count_nonzero(misses < 0.01)} of {len(misses)}"]


if __name__ == "__main__":
    main()
