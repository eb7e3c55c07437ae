"""`draw`, the page's picture or one of its charts as a file."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from hyperagents.core.files import replacing
from hyperagents.core.history import History
from hyperagents.core.log import NODES
from hyperagents.core.parameters import choose, show
from hyperagents.figures import slides
from hyperagents.scenes import words
from hyperagents.scenes.cards import find_nodes
from hyperagents.scenes.census import Census
from hyperagents.scenes.charts import CHARTS, Moments
from hyperagents.scenes.colours import choices_for
from hyperagents.scenes.director import Director

if TYPE_CHECKING:
    from hyperagents.model.growth_model import GrowthModel


def draw(
    history: "History | GrowthModel",
    path: str | PathLike[str] | None = None,
    *,
    chart: str | None = None,
    title: str | None = None,
    colour: str = "age",
    shape: str = "auto",
    part: str = "all",
    around: str | int | None = None,
    scale: str = "log-log",
) -> Figure:
    """Draw the page's picture or one of its charts for a slide, with its title and its legend.

    Parameters
    ----------
    history
        The moment to draw, or a model.
    path
        A file that ends in .svg, .pdf or .png. A PNG has 2560 × 1440 pixels.
    chart
        "degrees", "sizes", "rate", "growth" or a contagion's "infected", in place of the picture.
    title
        By default the rule in words, or the name of the data's file.
    colour
        Of the nodes: "age", "degree" or "chance" (of being chosen next). Under Assembly, "source"
        colours each membership by its likeliest source.
    shape
        "auto", "outlines", "hubs" (with spokes) or "timeline".
    part
        "all", "hubs" or "latest". What is too large to draw whole shows its hubs.
    around
        The name or number of a node, to draw only its surroundings.
    scale
        Of P(k) and P(s): "log-log" or "semi-log".

    Examples
    --------
    >>> from hyperagents import GrowthModel
    >>> model = GrowthModel("C_PR", rng=1)
    >>> model.grow(events=10)
    >>> draw(model).texts[0].get_text()
    'Copy; nodes by degree; hyperedges at random (C_PR)'
    """
    moment = getattr(history, "history", history)
    if not isinstance(moment, History):
        raise ValueError(f"Give a History or a model to draw, not {show(history)}.")
    suffixes = [f".{form}" for form in slides.FORMATS]
    suffix = "" if path is None else choose("The figure's suffix", Path(path).suffix, suffixes)
    title = words.title_of(moment) if title is None else str(title)
    if chart is None:
        director = Director(shape, part, choose("colour", colour, choices_for(moment)))
        if around is not None:
            director.centre = _node(director.census.follow(moment), around)
        director.show(moment)
        figure = slides.picture_figure(director.settled(), title)
    else:
        drawn = CHARTS[choose("chart", chart, CHARTS)].draw(Moments.of([Census(moment)], scale))
        figure = slides.chart_figure(drawn, [title], f"event {moment.n_events:,}")
    if path is not None:
        content = slides.as_bytes(figure, suffix[1:])
        with replacing(Path(path).expanduser()) as draft:
            draft.write_bytes(content)
    return figure


def _node(census: Census, name: str | int) -> int:
    found = find_nodes(census, str(name))
    if found.exact == 1 or len(found.nodes) == 1:
        return found.nodes[0]
    listed = words.listed(words.names(census.history, NODES, found.nodes))
    problem = f"fits several nodes: {listed}" if found.nodes else "is no living node"
    raise ValueError(f"around = {show(name)} {problem}.")
