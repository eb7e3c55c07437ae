"""A timeline scene on Matplotlib's axes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from hyperagents.figures.picture import (
    EM,
    clear,
    dots,
    incidence_colours,
    lines,
    node_colours,
    size_of,
    text,
)
from hyperagents.scenes import colours
from hyperagents.scenes.scene import Scene


def paint_timeline(ax: Axes, scene: Scene) -> None:
    assert scene.timeline is not None
    clear(ax)
    (width, height), size = size_of(ax), 0.7 * EM
    left = 0.6 * size * max((len(label) for _, label in scene.labels), default=0) + 1.5 * EM
    step = min((height - 2 * EM) / max(len(scene.nodes), 1), 1.8 * EM)
    ys, bottom = step * (np.arange(len(scene.nodes)) + 0.5), step * len(scene.nodes)
    span, radius = width - left - 3 * EM, float(np.clip(0.4 * step, 1.5, 0.3 * EM))
    xs = left + EM + span * scene.timeline.columns
    lines(ax, [[(left, y), (width, y)] for y in ys], "#e8ebef", 0.5)
    for place, label in scene.timeline.ticks:
        text(ax, left + EM + span * place, bottom + EM, label, size=0.8 * EM, ha="center")
    taken: list[float] = []
    for node, label in scene.labels:
        if all(abs(ys[node] - y) > size for y in taken):
            taken.append(ys[node])
            text(ax, left - EM, ys[node], label, size=size, ha="right")
    dots(ax, np.column_stack([np.full_like(ys, left - 0.4 * EM), ys]), radius, node_colours(scene))

    tints = to_rgba_array(colours.KIND_COLOURS)[scene.kinds]
    if scene.sources is not None:
        tints[:] = to_rgba_array(colours.SLATE)
    marks = np.column_stack([xs[scene.hyperedge_of], ys[scene.node_of]])
    columns = np.unique(scene.hyperedge_of)
    members = (marks[scene.hyperedge_of == column] for column in columns)
    lines(ax, [[own.min(axis=0), own.max(axis=0)] for own in members], tints[columns], 1.3)
    edges = incidence_colours(scene)
    fills = np.where(scene.is_near[:, None], edges, 1)
    dots(ax, marks, radius, fills, edgecolors=edges, linewidths=1)
