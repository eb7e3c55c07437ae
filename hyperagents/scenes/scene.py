"""What a picture shows. `app/static` paints it in a browser, and `figures` with Matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hyperagents.core.tables import Flags, Floats, Integers

SHAPES = {
    "auto": "Network",
    "outlines": "Outlines only",
    "hubs": "Spokes only",
    "timeline": "Timeline",
}
MOST_FAR_SPOKES = 900


class Key(NamedTuple):
    """An entry of a legend. A ramp has several colours, and a word `before` them."""

    shape: str  # dot, line, hub, outline, ring or ramp
    colours: Sequence[str]
    label: str
    before: str = ""


class Band(NamedTuple):
    """An outline that winds from member to member, and so encloses few strangers."""

    hyperedge: int
    colour: str
    links: Integers  # pairs of members, one after the other


class Stress(NamedTuple):
    """What an explanation singles out."""

    tags: Sequence[tuple[int, str]]  # nodes to ring, with their labels
    hyperedges: Sequence[int]
    faint: Sequence[int]


class Timeline(NamedTuple):
    """A row a node, and a column for each time that a hyperedge formed or grew."""

    columns: Floats  # from 0 to 1
    ticks: Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Scene:
    """Nodes and hyperedges are given by their place in `nodes` and `hyperedges`."""

    style: str  # outlines, hubs or timeline
    # By node:
    nodes: Integers  # their numbers in the history
    degrees: Integers
    bulks: Floats  # their radii, where about 1 is a node of degree 2
    parents: Integers  # from which a newcomer sprouts
    positions: Floats  # x and y, with neighbours about one unit apart
    names: Sequence[str] | None  # None where they are known by their numbers
    # By hyperedge:
    hyperedges: Integers
    sizes: Integers  # with any members that aren't drawn
    kinds: Integers
    hyperedge_names: Sequence[str] | None
    # By incidence, in the order of joining:
    rows: Integers  # their rows in the history
    node_of: Integers
    hyperedge_of: Integers
    is_near: Flags  # in a timeline, whether the member has just joined

    shades: Integers | None = None  # by node, its place in the palette
    palette: Sequence[str] = ()
    sources: Integers | None = None  # by incidence, its place in the `source_palette`
    source_palette: Sequence[str] = ()
    legend: Sequence[Key] = ()
    bands: Sequence[Band] = ()
    labels: Sequence[tuple[int, str]] = ()  # beside nodes, the most important first
    timeline: Timeline | None = None
    stress: Stress | None = None
    caption: Sequence[str] = ()
    status: str = ""
    note: str = ""
