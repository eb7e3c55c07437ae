"""The node-based and the hyperedge-based step."""

from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.indexes.chains import Chains, gather, index_rows
from hyperagents.core.indexes.living import length_of, row_at
from hyperagents.core.indexes.weights import NOTHING
from hyperagents.core.log import (
    HYPEREDGES,
    INCIDENCES,
    NODES,
    Log,
    add_hyperedge,
    add_incidence,
    add_node,
    link,
    newcomer,
    old_incidences,
)
from hyperagents.rules.mechanism import Mechanism
from hyperagents.rules.roh_goh.options.lifetimes import retire_until
from hyperagents.rules.roh_goh.options.local_events import apply_local_events
from hyperagents.rules.roh_goh.prefetching import look_ahead, uniform_for
from hyperagents.rules.roh_goh.state import (
    CHOSEN_NODE,
    HAS_SKIPPED,
    Extras,
    Options,
    State,
    choose,
    choose_overlapping,
    update_extras,
)


@jitable
def open_event(log: Log, state: State, rng: Generator) -> None:
    if state.keeps_members:
        index_rows(state.members, log.hyperedge_of, old_incidences(log))
    _open_extras(log, state.extras)
    look_ahead(log, state, rng)
    add_node(log)


@jitable
def node_based(log: Log, state: State, rng: Generator) -> None:
    if not state.options.has_node_step:
        return
    uniform = uniform_for(log, state.uniforms, NODES, 0)
    node = choose(log, state.options, state.extras, NODES, uniform)
    _note(state.extras, CHOSEN_NODE, node)
    if _is_found(state.extras, node):
        link(log, node, newcomer(log))


@jitable
def hyperedge_based(log: Log, state: State, rng: Generator) -> None:
    options = state.options
    if not options.has_hyperedge_step:
        return
    uniform = uniform_for(log, state.uniforms, HYPEREDGES, 0)
    hyperedge = _choose_hyperedge(log, options, state.extras, uniform, rng)
    if _is_found(state.extras, hyperedge):
        if _happens(options.copy_probability, rng):
            size = _write_members(log, state.members, state.extras, hyperedge)
            hyperedge = _copy(log, size, options.keep_probability, rng)
        add_incidence(log, hyperedge, newcomer(log))


@jitable
def close_event(log: Log, state: State, rng: Generator) -> None:
    _close_extras(log, state.options, state.extras, rng)


@jitable
def pass_time(log: Log, state: State, rng: Generator, time: float) -> None:
    retire_until(log, state.options, state.extras, rng, time)


@jitable
def room(log: Log, state: State) -> tuple[int, int, int]:
    """A copy, a fusion and a split each add at most a row for each node."""
    options, nodes = state.options, log.counts[NODES] + 1
    _, _, fuse, split = options.local_probabilities
    return 1, 3, 4 + nodes * ((options.copy_probability > 0) + (fuse > 0) + (split > 0))


MECHANISM = Mechanism(
    "roh_goh", room, open_event, [node_based, hyperedge_based], close_event, pass_time
)


@jitable
def _happens(probability: float, rng: Generator) -> bool:
    return probability >= 1 or (probability > 0 and rng.random() < probability)


@jitable
def _choose_hyperedge(
    log: Log, options: Options, extras: Extras | None, uniform: float, rng: Generator
) -> int:
    if extras is not None:  # noqa: SIM102 (numba drops the branch only if it stands alone)
        if extras.marks[CHOSEN_NODE] != NOTHING and _happens(options.overlap_probability, rng):
            hyperedge = choose_overlapping(log, options, extras, rng)
            if hyperedge != NOTHING:
                return hyperedge
    return choose(log, options, extras, HYPEREDGES, uniform)


@jitable
def _write_members(log: Log, members: Chains, extras: Extras | None, original: int) -> int:
    """Write a hyperedge's members into the log's spare rows, and return their number."""
    first_row = log.counts[INCIDENCES]
    if extras is not None:  # noqa: SIM102
        if extras.living.is_on:
            lists = extras.living.members
            for place in range(length_of(lists, original)):
                log.node_of[first_row + place] = log.node_of[row_at(lists, original, place)]
            return length_of(lists, original)
    gather(members, original, log.node_of, log.node_of, first_row)
    return members.length[original]


@jitable
def _copy(log: Log, size: int, keep_probability: float, rng: Generator) -> int:
    """Make a hyperedge of the members in the spare rows, keeping each with a probability."""
    duplicate, first_row = add_hyperedge(log), log.counts[INCIDENCES]
    end = first_row
    for row in range(first_row, first_row + size):
        log.hyperedge_of[end], log.node_of[end] = duplicate, log.node_of[row]
        end += keep_probability >= 1 or rng.random() < keep_probability
    log.counts[INCIDENCES] = end
    return duplicate


@jitable
def _open_extras(log: Log, extras: Extras | None) -> None:
    if extras is not None:
        update_extras(extras, log)
        extras.marks[CHOSEN_NODE], extras.marks[HAS_SKIPPED] = NOTHING, False


@jitable
def _close_extras(log: Log, options: Options, extras: Extras | None, rng: Generator) -> None:
    if extras is not None:
        if extras.marks[HAS_SKIPPED] and log.counts[INCIDENCES] == old_incidences(log):
            add_incidence(log, add_hyperedge(log), newcomer(log))
        apply_local_events(log, options, extras, rng)


@jitable
def _is_found(extras: Extras | None, choice: int) -> bool:
    """A step with nothing to choose is skipped. Without extras there always is something."""
    if extras is None:
        return True
    if choice == NOTHING:
        extras.marks[HAS_SKIPPED] = True
    return choice != NOTHING


@jitable
def _note(extras: Extras | None, mark: int, value: int) -> None:
    if extras is not None:
        extras.marks[mark] = value
