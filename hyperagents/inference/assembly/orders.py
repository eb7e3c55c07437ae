"""The orders in which an event's old members may have been found, as a graph of stages.

A stage is a set of members so far, and a step adds one. Up to `MOST_EXACT` members every subset is
a stage, so the paths are all orders. Beyond that the graph is a few seeded orders side by side.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from hyperagents.analysis.node_sets import starts_of
from hyperagents.core.tables import Floats, Integers
from hyperagents.rules.assembly.mixture import LARGEST_TEAM

MOST_EXACT = 10
SAMPLED, SAMPLED_FOR_A_CROWD = 32, 4


class Orders(NamedTuple):
    """The graphs for several numbers of members. Stages count from each graph's empty one."""

    # By number of members:
    stage_start: Integers
    step_start: Integers
    log_factor: Floats  # the orders that each path stands for
    # By stage, with the full one last:
    size: Integers
    parent: Integers  # an earlier stage, which lacks one member
    added: Integers  # that member
    # By step, from small stages to large ones:
    source: Integers
    member: Integers
    target: Integers


def orders_for(counts: Integers) -> Orders:
    stages, steps = (np.zeros(counts.max(initial=1) + 1, np.int64) for _ in range(2))
    log_factor, graphs = np.zeros(len(stages)), []
    for count in np.union1d(counts, 1).tolist():
        if count <= MOST_EXACT:
            graphs.append(_all_orders(count))
        else:
            paths = SAMPLED if count <= LARGEST_TEAM else SAMPLED_FOR_A_CROWD
            graphs.append(_some_orders(count, paths))
            log_factor[count] = math.lgamma(count + 1) - math.log(paths)
        stages[count], steps[count] = len(graphs[-1][0]), len(graphs[-1][-1])
    columns = (np.concatenate(column).astype(np.int64) for column in zip(*graphs, strict=True))
    return Orders(starts_of(stages), starts_of(steps), log_factor, *columns)


@functools.cache
def _all_orders(count: int) -> tuple[Integers, ...]:
    """A stage's number has a bit for each of its members."""
    stages = np.arange(2**count)
    holds = stages[:, None] >> np.arange(count) & 1
    size, added = holds.sum(axis=1), holds.argmax(axis=1)
    by_size = np.argsort(size, kind="stable")
    places, member = np.nonzero(holds[by_size] == 0)
    source = by_size[places]
    return size, stages & (stages - 1), added, source, member, source | 1 << member


def _some_orders(count: int, paths: int) -> tuple[Integers, ...]:
    rng = np.random.default_rng(count)
    member = np.array([rng.permutation(count) for _ in range(paths)]).T.ravel()
    steps, full = np.arange(count * paths), (count - 1) * paths + 1
    source, target = np.maximum(steps + 1 - paths, 0), np.minimum(steps + 1, full)
    size, parent, added = (np.append(0, one[:full]) for one in (steps // paths + 1, source, member))
    return size, parent, added, source, member, target
