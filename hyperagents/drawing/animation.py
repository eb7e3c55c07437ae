"""A growth as a film for slides: the hypergraph beside its distribution of degrees."""

import textwrap
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import animation, colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from PIL import Image

from hyperagents.analysis.distributions import distribution
from hyperagents.analysis.theory import LimitLaw
from hyperagents.core.files import replacing
from hyperagents.core.history import History
from hyperagents.core.parameters import Parameter, choose
from hyperagents.core.tables import Floats, Integers
from hyperagents.drawing import plots
from hyperagents.drawing.layout import Layout

MOST_NODES, MOST_INCIDENCES = 5_000, 100_000
FRAMES_A_SECOND = 10
SECONDS = Parameter("the length of the film", default=12.0, minimum=0.2, maximum=60)

_GIF_DPI, _MP4_DPI = 100, 200
_MOST_FAR_SPOKES = 3000  # the newest; more are a grey wash, and slow to draw
_OUTLINES_FADE = (30, 60)  # nodes or hyperedges; later, outlines enclose too many non-members
_ANGLES = np.linspace(0, 2 * np.pi, 36, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def animate(
    history: History,
    path: str | PathLike[str],
    *,
    seconds: float = SECONDS.default,
    theory: LimitLaw | None = None,
    title: str = "",
) -> None:
    """Write a film of the growth in 16:9, slow at first and then ever faster.

    Parameters
    ----------
    path
        Ends in .gif, or in .mp4, which needs the program ffmpeg.
    theory
        A limit law to draw beside the degrees, such as `model.rule.degree_law`.
    """
    path, seconds = Path(path), SECONDS.check("seconds", seconds)
    is_gif = choose("The film's suffix", path.suffix, (".gif", ".mp4")) == ".gif"
    if not is_gif and not animation.FFMpegWriter.isAvailable():
        raise ValueError("An .mp4 needs the program ffmpeg. Install it, or write a .gif.")
    events = frame_events(history.n_events, round(seconds * FRAMES_A_SECOND))
    for event in np.unique(events)[::-1]:  # where things retire, the end may be the smallest
        check_size(history.at(event=event))
    scene = _Scene(history, theory, title)
    frames = scene.play(history.at(event=event) for event in events)
    with replacing(path) as draft:
        (_write_gif if is_gif else _write_mp4)(scene.figure, frames, draft)


def check_size(moment: History) -> None:
    """Refuse a moment that is too large for a film."""
    if moment.n_nodes > MOST_NODES or moment.n_incidences > MOST_INCIDENCES:
        raise ValueError(
            f"At event {moment.n_events:,}, {moment.n_nodes:,} nodes and {moment.n_incidences:,} "
            f"incidences are too many to animate (the limits are {MOST_NODES:,} and "
            f"{MOST_INCIDENCES:,}). Take fewer events."
        )


def frame_events(events: int, frames: int) -> Integers:
    """The event that each frame shows. The last tenth of the film rests on the end.

    >>> frame_events(1000, 10).tolist()
    [0, 7, 19, 41, 82, 156, 293, 543, 1000, 1000]
    """
    moving = np.geomspace(8, events + 8, frames - frames // 10).round().astype(np.int64) - 8
    return np.pad(moving, (0, frames // 10), mode="edge")


def _write_gif(figure: Figure, frames: Iterator[None], path: Path) -> None:
    """matplotlib's own writer would first hold all frames in full colour, 2 MB each."""
    figure.set_dpi(_GIF_DPI)
    canvas = FigureCanvasAgg(figure)
    images = (
        Image.frombytes("RGBA", *canvas.print_to_buffer()[::-1]).convert("RGB") for _ in frames
    )
    duration = 1000 // FRAMES_A_SECOND
    next(images).save(path, save_all=True, append_images=images, duration=duration, loop=0)


def _write_mp4(figure: Figure, frames: Iterator[None], path: Path) -> None:
    film = animation.FFMpegWriter(fps=FRAMES_A_SECOND)
    with film.saving(figure, path, dpi=_MP4_DPI):
        for _ in frames:
            film.grab_frame()


class _Scene:
    def __init__(self, whole: History, theory: LimitLaw | None, title: str) -> None:
        self.figure = Figure(figsize=(9.6, 5.4))
        # matplotlib's own wrapping reads text between dollar signs as a formula.
        lines = "\n".join(textwrap.wrap(title, 26, max_lines=3, placeholder="…"))
        self.figure.text(0.68, 0.93, lines, size="x-large", parse_math=False, va="top")
        self._caption = self.figure.text(0.68, 0.73, "", color="0.3", linespacing=1.5, va="top")
        self._ax = ax = self.figure.add_axes((0.01, 0.01, 0.58, 0.98), aspect=1)
        ax.set_axis_off()
        self._far = LineCollection([], colors="0.5", linewidths=0.5, zorder=1)
        self._near = LineCollection([], linewidths=1.2, zorder=2)
        self._outlines = PolyCollection([], linewidths=1.2, zorder=2)
        for collection in (self._far, self._near, self._outlines):
            ax.add_collection(collection)
        self._nodes = ax.scatter([], [], zorder=3, edgecolors="white", linewidths=0.4)
        self._layout, self._positions = Layout(), np.zeros((0, 2))
        self._centre, self._radius = np.zeros(2), 2.0
        # The nodes of the latest frame, and those that the latest frame with any added
        self._shown = self._newest = np.zeros(0, np.int64)
        self._add_degrees(whole, theory)

    def play(self, moments: Iterator[History]) -> Iterator[None]:
        """Pause whenever the figure holds the next frame."""
        for moment in moments:
            self._show(moment)
            yield

    def _show(self, moment: History) -> None:
        target, before = self._layout.update(moment).copy(), self._shown
        self._shown = self._layout.skeleton.nodes
        is_known = np.isin(self._shown, before)
        if not is_known.all():
            self._newest = self._shown[~is_known]
        target[is_known] = (target[is_known] + self._positions[np.isin(before, self._shown)]) / 2
        self._positions = target
        degrees = moment.degrees()
        for artist in (self._ax, self._degrees):  # or the last living would stay in the picture
            artist.set_visible(len(target) > 0)
        if len(target):
            self._show_nodes(degrees)
            self._show_hyperedges()
            table = distribution(degrees, "cumulative").query("value > 0")
            self._degrees.set_data(table["value"], table["probability"])
        self._caption.set_text(
            f"event {moment.n_events:,}, time {moment.end:,.5g}\n"
            f"{len(degrees):,} nodes, {len(moment.sizes()):,} hyperedges"
        )

    def _add_degrees(self, whole: History, theory: LimitLaw | None) -> None:
        ax, largest = self.figure.add_axes((0.68, 0.13, 0.29, 0.46)), whole.degrees().max(initial=9)
        ax.set(xscale="log", xlim=(0.9, 1.3 * largest), xlabel="degree k")
        ax.set(yscale="log", ylim=(0.5 / max(whole.n_nodes, 10), 1.4), ylabel="P(≥ k)")
        ax.xaxis.set_major_formatter("{x:g}")
        ax.tick_params(which="minor", labelbottom=False, labelleft=False)
        ax.spines[["top", "right"]].set_visible(False)
        (self._degrees,) = ax.plot([], [], "o", color=plots.BLUE, markersize=4)
        if theory:
            values = np.arange(theory.smallest, largest + 1)
            ax.plot(values, theory.at_least(values), "k", linewidth=1, label="theory")
            ax.legend(frameon=False, loc="upper right")

    def _show_nodes(self, degrees: Integers) -> None:
        positions = self._positions
        low, high = positions.min(axis=0), positions.max(axis=0)
        self._centre += 0.3 * ((low + high) / 2 - self._centre)
        reach = abs(positions - self._centre).max()
        self._radius = max(0.8 * self._radius + 0.2 * (1.05 * reach + 0.8), reach + 0.5)
        (x, y), radius = self._centre, self._radius
        self._ax.set(xlim=(x - radius, x + radius), ylim=(y - radius, y + radius))
        colours = np.full(len(positions), "#1b2430")
        colours[np.isin(self._shown, self._newest)] = plots.VERMILION
        self._nodes.set(offsets=positions, facecolors=colours)
        self._nodes.set_sizes(min(40, 120 / len(positions) ** 0.5) * (1 + degrees) ** 0.7)

    def _show_hyperedges(self) -> None:
        """Outlines while there are few, and later spokes to each hyperedge's anchor."""
        skeleton, positions = self._layout.skeleton, self._positions
        count = len(skeleton.hyperedges)
        colours = colormaps["viridis"](0.85 * np.arange(count) / max(count, 1))
        outlined = np.interp(max(len(positions), count), _OUTLINES_FADE, (1, 0))
        shapes, filled = [], np.unique(skeleton.hyperedge_of)
        for hyperedge in filled if outlined else ():
            members = positions[skeleton.node_of[skeleton.hyperedge_of == hyperedge]]
            outermost = members[(members @ _DIRECTIONS.T).argmax(axis=0)]
            shapes.append(outermost + _DIRECTIONS * (0.09 + 0.035 * min(len(members), 7)))
        self._outlines.set_verts(shapes)
        self._outlines.set_edgecolor(_faded(colours[filled], 0.9 * outlined))
        self._outlines.set_facecolor(_faded(colours[filled], 0.07 * outlined))

        ends = np.column_stack([skeleton.node_of, skeleton.anchor[skeleton.hyperedge_of]])
        spokes, near = positions[ends], skeleton.is_near
        self._near.set_segments(list(spokes[near]))
        self._near.set_color(_faded(colours[skeleton.hyperedge_of[near]], 1 - outlined))
        far = spokes[~near][-_MOST_FAR_SPOKES:]
        self._far.set_segments(list(far))
        self._far.set_alpha((1 - outlined) * min(0.4, 4 / max(near.sum() + len(far), 1) ** 0.55))


def _faded(colours: Floats, opacity: float) -> Any:
    return colours * (1, 1, 1, opacity)
