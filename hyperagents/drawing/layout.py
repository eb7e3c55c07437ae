"""Positions for the nodes of a growing hypergraph that change little from moment to moment."""

import math
from typing import Any

import numpy as np

from hyperagents.core.compiling import background
from hyperagents.core.compiling.jit import compiled_if_worthwhile, jitable
from hyperagents.core.compiling.vector_loop import each_place
from hyperagents.core.history import History
from hyperagents.core.tables import Flags, Floats, Integers
from hyperagents.drawing.skeleton import Skeleton

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_REPULSION, _GRAVITY, _SPRING = 0.3, 0.16, 1.1  # neighbours end up about one unit apart
_MOMENTUM, _LONGEST_MOVE = 0.75, 0.5
_BATCH_GROWTH, _BATCH_ROUNDS = 1.15, 12
MOST_UNCOMPILED = 199  # nodes. More use a grid, which is too slow in plain Python.


class Layout:
    """A force layout of the `Skeleton`. Give it one moment after another.

    >>> from hyperagents import GrowthModel
    >>> model, layout = GrowthModel("C_PR", rng=1), Layout()
    >>> model.grow(events=20)
    >>> layout.update(model.history).shape
    (22, 2)

    Attributes
    ----------
    positions
        A row for each of `skeleton.nodes`.
    pins
        Positions that nodes keep, by their number in the history.
    """

    skeleton: Skeleton

    def __init__(self) -> None:
        self.positions: Floats = np.zeros((0, 2))
        self.pins: dict[int, tuple[float, float]] = {}
        self._nodes: Integers = np.zeros(0, np.int64)
        self._velocities = np.zeros((0, 2))

    def forget(self) -> None:
        """Lay out the next moment afresh."""
        self._nodes = np.zeros(0, np.int64)

    def update(self, history: History, rounds: int = 20) -> Floats:
        """Move on to another moment, earlier or later, and return the positions."""
        return self.follow(Skeleton.of(history), rounds)

    def follow(self, skeleton: Skeleton, rounds: int) -> Floats:
        """As `update`, for a moment whose skeleton is at hand."""
        self.skeleton = skeleton
        is_known = np.isin(skeleton.nodes, self._nodes)
        before = np.searchsorted(self._nodes, skeleton.nodes[is_known])
        positions, velocities = np.zeros((2, len(is_known), 2))
        positions[is_known] = self.positions[before] * math.sqrt(
            len(before) / max(len(self._nodes), 1)
        )
        velocities[is_known] = self._velocities[before]
        self.positions, self._velocities, self._nodes = positions, velocities, skeleton.nodes
        placed = len(is_known) if is_known.all() else int(is_known.argmin())
        if is_known[placed:].any():  # old nodes have come back, as in a rewind
            _place(self.positions, skeleton.nodes, skeleton.parent, is_known, placed, len(is_known))
            placed = len(is_known)
        # Many newcomers enter in batches, as if they had grown, so that branches don't tangle.
        while placed < len(is_known):
            batch = min(len(is_known), max(placed + 1, int(placed * _BATCH_GROWTH)))
            self.positions[:placed] *= math.sqrt(batch / max(placed, 1))
            _place(self.positions, skeleton.nodes, skeleton.parent, is_known, placed, batch)
            placed = batch
            if placed < len(is_known):
                self.relax(_BATCH_ROUNDS, placed)
        self.relax(rounds)
        return self.positions

    def relax(self, rounds: int, count: int | None = None) -> float:
        """Let the first `count` nodes follow their forces. Returns the mean distance moved."""
        skeleton, count = self.skeleton, len(self._nodes) if count is None else count
        if count == 0:
            return 0.0
        is_free = np.ones(count, bool)
        for node, position in self.pins.items():
            place = np.searchsorted(self._nodes, node)
            if place < count and self._nodes[place] == node:
                self.positions[place], is_free[place] = position, False
        ends = np.stack([skeleton.node_of, skeleton.anchor[skeleton.hyperedge_of]], axis=1)
        far = ends[~skeleton.is_near & (ends.max(axis=1) < count)]
        # Far incidences matter while outlines are drawn, and would make a hairball later.
        far_pull = min(0.9, (22 / count) ** 2) * min(1.0, count / max(len(far), 1))
        positions, before = self.positions[:count], self.positions[:count].copy()
        velocities = self._velocities[:count]
        _relax(positions, velocities, is_free, skeleton.parent, far, far_pull, rounds)
        return float(np.hypot(*(positions - before).T).mean())


def is_waiting_for_compiler() -> bool:
    """Whether a layout of over `MOST_UNCOMPILED` nodes would wait for work in the background."""
    if not background.is_on():
        return False
    still = np.zeros((1, 2))
    no_links = np.zeros((0, 2), np.int64)
    example = still, still, np.ones(1, bool), np.zeros(1, np.int64), no_links, 0.0, 0
    return not _relax.is_ready(*example) and background.is_busy()  # type: ignore[attr-defined]


def _seconds_to_relax(positions: Floats, *others: Any) -> float:
    rounds = others[-1]
    return 3e-5 * len(positions) * rounds if len(positions) <= MOST_UNCOMPILED else math.inf


@compiled_if_worthwhile(lambda *arguments: 2e-5 * (arguments[-1] - arguments[-2]))
def _place(
    positions: Floats, nodes: Integers, parent: Integers, is_known: Flags, first: int, end: int
) -> None:
    """Put each newcomer beside its parent, on the far side from its grandparent."""
    for node in range(first, end):
        if is_known[node]:
            continue
        angle = nodes[node] * _GOLDEN_ANGLE
        x, y = math.cos(angle), math.sin(angle)
        if parent[node] >= node and not is_known[parent[node]]:
            rim = math.sqrt(end * _REPULSION / _GRAVITY) * 0.9
            positions[node] = x * rim, y * rim
            continue
        away = positions[parent[node]] - positions[parent[parent[node]]]
        away /= np.hypot(away[0], away[1]) + 1e-9
        positions[node] = positions[parent[node]] + 0.6 * away + 0.5 * np.array([x, y])


@compiled_if_worthwhile(_seconds_to_relax)
def _relax(
    positions: Floats,
    velocities: Floats,
    is_free: Flags,
    parent: Integers,
    far: Integers,
    far_pull: float,
    rounds: int,
) -> None:
    count = len(positions)
    for _ in range(rounds):
        forces = _repulsion(positions) - _GRAVITY * positions
        stiffness = np.full(count, 1.5)
        for node in range(count):
            if parent[node] != node and parent[node] < count:
                _pull(positions, forces, stiffness, node, parent[node], _SPRING, 0.4)
            else:  # or a few loose nodes would claim most of a small picture
                forces[node] -= _GRAVITY * min(1.0, 30 / count) * positions[node]
        for link in range(len(far)):
            _pull(positions, forces, stiffness, far[link, 0], far[link, 1], far_pull, 1.0)
        for node in each_place(count):
            x = _MOMENTUM * velocities[node, 0] + 0.7 * forces[node, 0] / stiffness[node]
            y = _MOMENTUM * velocities[node, 1] + 0.7 * forces[node, 1] / stiffness[node]
            brake = is_free[node] / np.maximum(1.0, np.hypot(x, y) / _LONGEST_MOVE)
            velocities[node, 0], velocities[node, 1] = x * brake, y * brake
        positions += velocities


@jitable
def _pull(
    positions: Floats, forces: Floats, stiffness: Floats, a: int, b: int, spring: float, rest: float
) -> None:
    x, y = positions[b, 0] - positions[a, 0], positions[b, 1] - positions[a, 1]
    tension = spring * max(0.0, 1 - rest / (math.sqrt(x * x + y * y) + 1e-9))
    for end, sign in ((a, 1), (b, -1)):
        forces[end, 0] += sign * tension * x
        forces[end, 1] += sign * tension * y
        stiffness[end] += spring


def _repulsion(positions: Floats) -> Floats:
    """Each node repels each other by 1/distance. Distant cells of a grid act as one node."""
    count = len(positions)
    side = 1 if count <= MOST_UNCOMPILED else int(1.9 * count**0.25)
    low = positions.min()
    cells = ((positions - low) * (side / (positions.max() - low + 1e-9))).astype(np.int64)
    cell_of = cells[:, 0] * side + cells[:, 1]
    order = np.argsort(cell_of, kind="mergesort")
    starts = np.searchsorted(cell_of[order], np.arange(side * side + 1))
    xs, ys = positions[order, 0].astype(np.float32), positions[order, 1].astype(np.float32)
    push_x, push_y = np.zeros_like(xs), np.zeros_like(ys)
    centres = [
        (xs[a:b].sum() / max(b - a, 1), ys[a:b].sum() / max(b - a, 1))
        for a, b in zip(starts[:-1], starts[1:])  # noqa: B905, RUF007 (numba has neither)
    ]
    for cell in range(side * side):
        own = slice(starts[cell], starts[cell + 1])
        targets = xs[own], ys[own], push_x[own], push_y[own]
        for other in range(side * side if starts[cell + 1] > starts[cell] else 0):
            first, end = starts[other], starts[other + 1]
            if abs(cell // side - other // side) <= 1 and abs(cell % side - other % side) <= 1:
                for source in range(first, end):
                    _repel(*targets, xs[source], ys[source], 1)
            elif end > first:
                _repel(*targets, *centres[other], end - first)
    forces = np.empty_like(positions)
    forces[order, 0], forces[order, 1] = push_x, push_y
    return _REPULSION * forces


@jitable
def _repel(
    xs: Floats, ys: Floats, push_x: Floats, push_y: Floats, x: float, y: float, charge: int
) -> None:
    for node in each_place(len(xs)):  # in single precision, which the compiler vectorises widely
        dx, dy = xs[node] - np.float32(x), ys[node] - np.float32(y)
        push = np.float32(charge) / (dx * dx + dy * dy + np.float32(0.02))
        push_x[node] += push * dx
        push_y[node] += push * dy
