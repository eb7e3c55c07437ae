"""Retirement after exponential lifetimes.

Such lifetimes have no memory. So the next retirement of anyone is one exponential wait at the sum
of the rates, and falls on a uniformly chosen node or hyperedge.
"""

import math

from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.indexes.living import choose_from, pool_of, retire, update_living
from hyperagents.core.log import ENDINGS, EVENTS, HYPEREDGES, NODES, Log, alive, latest_change
from hyperagents.rules.roh_goh.state import PLANNED_FOR, Extras, Options


@jitable
def retire_until(
    log: Log, options: Options, extras: Extras | None, rng: Generator, time: float
) -> None:
    if extras is None:
        return
    node_rate, hyperedge_rate = options.retirement_rates
    if node_rate + hyperedge_rate == 0 or time <= latest_change(log):
        return
    living, events = extras.living, log.counts[EVENTS]
    update_living(living, log, False)
    while True:
        of_nodes = node_rate * alive(log, NODES)
        rate = of_nodes + hyperedge_rate * alive(log, HYPEREDGES)
        # The wait stands until the population changes, however often we are asked meanwhile.
        changes = 1 + events + log.endings.counts[ENDINGS]
        if extras.marks[PLANNED_FOR] != changes:
            wait = rng.standard_exponential() / rate if rate else math.inf
            extras.next_retirement[0], extras.marks[PLANNED_FOR] = (
                latest_change(log) + wait,
                changes,
            )
        if extras.next_retirement[0] > time:
            return
        kind = NODES if rng.random() * rate < of_nodes else HYPEREDGES
        item = choose_from(pool_of(living, kind), rng.random())
        retire(living, log, kind, item, (extras.next_retirement[0], events))
