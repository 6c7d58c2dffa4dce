"""A picture of a discovery: the information in every channel at every lag."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sctrnn_ros.tapping.diagram import TARGET_COLOUR
from sctrnn_ros.tapping.discovery import Discovery
from sctrnn_ros.tapping.tapping import Tap, offsets_of

LEAST_SCALE = 0.05
"""The colours span at least this many nats, so that pure noise looks blank."""

SHADES = " .:+*#"


def draw_scan(discovery: Discovery) -> Figure:
    """Return two maps: what each candidate tells by itself, and what beyond the taps found."""
    channels = list(offsets_of(discovery.alone))
    height = min(1.4 + 0.3 * len(channels), 30)
    figure = Figure(figsize=(10, height), layout="constrained")
    left, right = figure.subplots(ncols=2, sharey=True)
    _draw_map(left, discovery.alone, title="by itself")
    _draw_map(right, discovery.beyond, title="given the other taps found (ringed)")
    for channel, offset in discovery.taps:
        right.plot(
            offset,
            channels.index(channel),
            "o",
            markersize=12,
            color=TARGET_COLOUR,
            fillstyle="none",
            markeredgewidth=2,
        )
    left.set_yticks(range(len(channels)), channels, parse_math=False)
    figure.suptitle(f"Information about {discovery.target} now", parse_math=False)
    return figure


def scan_as_text(discovery: Discovery) -> str:
    """Return the second map for a terminal, with the taps found in brackets."""
    channels, offsets, table = _table(discovery.beyond)
    levels = np.nan_to_num(table / max(np.nanmax(table), LEAST_SCALE)) ** 0.5 * (len(SHADES) - 1)
    margin = max(map(len, ["offset", *channels]))
    lines = ["offset".ljust(margin) + "".join(f"{offset:>4} " for offset in offsets)]
    for channel, row in zip(channels, levels.round().astype(int), strict=True):
        cells = [
            f"[{SHADES[level]}]" if Tap(channel, offset) in discovery.taps else f"{SHADES[level]} "
            for offset, level in zip(offsets, row, strict=True)
        ]
        lines.append(channel.ljust(margin) + "".join(cell.rjust(5) for cell in cells))
    return "\n".join(line.rstrip() for line in lines)


def _table(nats: Mapping[Tap, float]) -> tuple[list[str], list[int], np.ndarray]:
    channels, offsets = list(offsets_of(nats)), sorted({tap.offset for tap in nats})
    table = [[nats.get(Tap(name, offset), np.nan) for offset in offsets] for name in channels]
    return channels, offsets, np.array(table)


def _draw_map(axes: Axes, nats: Mapping[Tap, float], *, title: str) -> None:
    channels, offsets, table = _table(nats)
    image = axes.imshow(
        table,
        cmap="Blues",
        norm=PowerNorm(0.5, vmin=0, vmax=max(np.nanmax(table), LEAST_SCALE)),
        aspect="auto",
        extent=(offsets[0] - 0.5, offsets[-1] + 0.5, len(channels) - 0.5, -0.5),
    )
    axes.figure.colorbar(image, label="nats")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(title=title, xlabel="steps from now")
