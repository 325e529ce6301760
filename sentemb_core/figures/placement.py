"""Keeping a map's markers and labels off one another. Everything is in pixels from the middle of the map."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.floating]

_ROUNDS = 200
_GOLDEN_ANGLE = 2.39996
_SIDES = {
    "top center": (0, 1),
    "middle right": (1, 0),
    "bottom center": (0, -1),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "bottom left": (-1, -1),
    "bottom right": (1, -1),
    "top left": (-1, 1),
}


def fit(coordinates: Pixels, reach: float) -> Pixels:
    """Moved and scaled, alike on both axes, to fill the square from `-reach` to `reach`."""
    centred = coordinates.astype(float) - (coordinates.min(0) + coordinates.max(0)) / 2
    return np.asarray(centred * reach / (np.abs(centred).max() or 1))


def part(pixels: Pixels, gap: float, reach: float) -> Pixels:
    """Points nearer than `gap` push each other away, within the square. The others stay where they are."""
    turns = _GOLDEN_ANGLE * np.arange(len(pixels))
    # Points on one spot, or in one line, need a direction in which to leave it.
    tremor = 0.01 * np.column_stack([np.cos(turns), np.sin(turns)])
    for _ in range(_ROUNDS):
        offsets = (pixels + tremor)[:, None] - (pixels + tremor)
        distances = np.linalg.norm(offsets, axis=2)
        np.fill_diagonal(distances, np.inf)
        if distances.min() > gap - 0.25:
            break
        pushes = (gap - distances).clip(0) / distances.clip(1e-6)
        pixels = (pixels + 0.4 * (offsets * pushes[..., None]).sum(1)).clip(-reach, reach)
    return pixels


def place_labels(pixels: Pixels, names: list[str], markers: list[int], edge: float) -> list[str | None]:
    """A side for each label on which it covers no point and no other label and stays inside, or None if none does."""
    boxes = np.column_stack([pixels, np.outer(markers, [0.5, 0.5])])  # centre and half size
    sides: list[str | None] = [None] * len(names)
    for index in (i for i, name in enumerate(names) if name):
        half = np.array([3.3 * len(names[index]) + 1.5, 6.5])
        for name, direction in _SIDES.items():
            centre = pixels[index] + np.array(direction) * (half + markers[index] / 2 + 1)
            covers = (np.abs(boxes[:, :2] - centre) < boxes[:, 2:] + half).all(1).any()
            if not covers and (np.abs(centre) + half <= edge).all():
                sides[index], boxes = name, np.vstack([boxes, [*centre, *half]])
                break
    return sides
