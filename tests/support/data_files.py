"""Small data files, and what a History says of them in plain Python."""

import json
import re
from pathlib import Path

import pytest

import hyperagents as ha

CASES = Path(__file__).parents[1] / "io" / "cases"


def read_text(folder, text, name="data.csv", **options):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return ha.read(path, **options)


def groups(history):
    """Each hyperedge's members, in birth order."""
    members = [[] for _ in range(history.n_hyperedges)]
    for hyperedge, node in zip(history.hyperedge_of, history.incidences()["node"], strict=True):
        members[hyperedge].append(node)
    return members


def offered(path, **options):
    """The options of each reading that a file's refusal offers."""
    with pytest.raises(ValueError, match="Choose with") as refusal:
        ha.read(path, **options)
    lines = re.findall(r'(?m)^With (\w+=(?:"(?:[^"\\]|\\.)*"|[^":])*): ', str(refusal.value))
    return [
        json.loads("{" + re.sub(r"(?:^|(?<=, ))(\w+)=", r'"\1":', line) + "}") for line in lines
    ]


def story(history):
    """By event, event 0 included: its time, new nodes, and each hyperedge's new members."""
    events = [(time, [], {}) for time in history.event_times.tolist()]
    for node, event in zip(history.nodes()["node"], history.nodes()["event"], strict=True):
        events[event][1].append(node)
    for hyperedge, event in history.hyperedges()[["hyperedge", "event"]].itertuples(index=False):
        events[event][2][hyperedge] = []
    for hyperedge, node, event, _ in history.incidences().itertuples(index=False):
        events[event][2].setdefault(hyperedge, []).append(node)
    return events


def check_sound(history):
    """The promises of every History, on which unchecked compiled code relies."""
    times = history.event_times.tolist()
    assert times == sorted(times)
    assert all(abs(time) < float("inf") for time in times)
    assert history.end >= times[-1]
    nodes, hyperedges, rows = history.nodes(), history.hyperedges(), history.incidences()
    assert nodes["node"].is_unique
    assert hyperedges["hyperedge"].is_unique
    assert not rows.duplicated(["hyperedge", "node"]).any()
    assert (history.node_of >= 0).all()
    assert (history.hyperedge_of >= 0).all()
    assert (nodes["event"].to_numpy()[history.node_of] <= rows["event"]).all()
    assert (hyperedges["event"].to_numpy()[history.hyperedge_of] <= rows["event"]).all()
