"""The sensed values that were taught: the convex hull of the places."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

SUM_WEIGHT = 1e4
"""How much more it counts that the places' weights sum to one than that the point is near."""


@dataclass(frozen=True, eq=False)
class Region:
    """Everything between the taught places, which is where a model can be trusted.

    Attributes:
        channels: The name of each coordinate.
        places: Shape (places, channels), in the data's own units.
    """

    channels: tuple[str, ...]
    places: np.ndarray

    def offset(
        self, values: Mapping[str, float], *, margins: Mapping[str, float] | None = None
    ) -> dict[str, float]:
        """Return how far each channel is from the region's nearest point, in its own unit.

        Nearness is measured in `margins`, which default to one unit. A channel that `values` lacks
        is left out.
        """
        from scipy.optimize import nnls  # Slow to import, and only a controller needs it.

        names = [name for name in self.channels if name in values]
        ways = self.places[:, np.isin(self.channels, names)] - [values[name] for name in names]
        scaled = ways / [(margins or {}).get(name, 1.0) for name in names]
        heavy = SUM_WEIGHT * (1 + np.abs(scaled).max(initial=0))
        system = np.vstack([scaled.T, np.full(len(ways), heavy)])
        weights = nnls(system, np.append(np.zeros(len(names)), heavy))[0]
        return dict(zip(names, (-weights @ ways).tolist(), strict=True))
