"""The lesson and the settings. The controls derive from each parameter's definition."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import solara

from hyperagents.app import words
from hyperagents.app.panels.controls import (
    Button,
    field,
    list_box,
    number_box,
    select,
    slider,
    tag,
    use_watched,
)
from hyperagents.app.state.setup import Lesson, Recording, Side, parsed, parsed_list, spelt
from hyperagents.app.state.stage import Stage
from hyperagents.app.widgets.colours import SIDE_COLOURS
from hyperagents.core.parameters import Parameter
from hyperagents.core.streams import SEED, as_seed

# The stops of a slider, as far as the parameter allows them
_TWENTIETHS = [n / 20 for n in range(1, 21)]
_STOPS = (0, 0.001, 0.003, 0.01, 0.02, *_TWENTIETHS, 1.1, 1.25, 1.5, 2, 3, 5, 10)
_WHOLE_STOPS = (*range(11), 20, 50, 100)
_DURATIONS = (1, 2, 5, 10, 20, 40, 100, 200, 500, 1000, 10_000)
_MOST_PARAGRAPHS = 30  # each is a widget, so any further ones run together
_HINT = (
    "Press Play, or Explain to follow one event. Click a node or hyperedge to inspect it, "
    "drag a node to pin it, and scroll to zoom."
)
_TOO_LONG = "These settings are too long for the address. To keep them, download the scenario."


@solara.component
def Sidebar(stage: Stage) -> Any:
    setup = use_watched(stage, lambda: stage.setup)
    sides = [_side(stage, number) for number in range(len(setup.sides))]
    set_seed = stage.action(lambda text: stage.change(seed=SEED.check("seed", parsed(text))))
    new_seed = stage.action(lambda: stage.change(seed=as_seed(None) % 10_000))
    seed = field("Seed", number_box("Seed", str(setup.seed), set_seed), Button("New", new_seed))
    if len(sides) == 1:
        other = Button(
            "Compare side by side",
            stage.action(lambda: stage.change(sides=_with_rival(setup.sides[0]))),
        )
    else:
        other = Button(
            "Show the left one alone", stage.action(lambda: stage.change(sides=setup.sides[:1]))
        )
    return tag(
        "aside",
        _lesson(setup.lesson) if setup.lesson else None,
        *sides,
        tag("div", seed, other, class_="ha-group"),
        None if setup.fits_in_address else tag("p", _TOO_LONG, class_="ha-warning"),
        None if setup.lesson else tag("p", _HINT, class_="ha-hint"),
        class_="ha-side",
    )


def _lesson(lesson: Lesson) -> Any:
    return tag(
        "section",
        tag("h2", lesson.title),
        *(
            tag("p", paragraph)
            for paragraph in lesson.text.split("\n\n", _MOST_PARAGRAPHS)
            if paragraph
        ),
        lesson.question and tag("p", tag("b", "Question. "), lesson.question),
        lesson.task and tag("p", tag("b", "Try. "), lesson.task),
        class_="ha-lesson",
    )


def _side(stage: Stage, number: int) -> Any:
    sides = stage.setup.sides
    side, place = sides[number], ("Left ", "Right ")[number] if len(sides) > 1 else ""
    if isinstance(side, Recording):
        return None
    lesson = stage.lessons.get(stage.setup.lesson.name) if stage.setup.lesson else None
    taught = lesson.models if lesson else []

    def controls(section: str) -> list[Any]:
        settings, kinds = getattr(side, section), stage.setup.kinds(section)
        in_lesson = {key for model in taught for key in model.to_table()[section]}

        def put(changed: Any) -> None:
            changed = replace(side, **{section: changed})
            stage.change(sides=(*sides[:number], changed, *sides[number + 1 :]))

        def set_kind(kind: str) -> None:
            kept = {k: v for k, v in settings.to_table().items() if k in kinds[kind].parameters()}
            put(
                stage.setup.build(
                    section, kinds[kind].example_values() | kept | {"kind": kind}, number
                )
            )

        def setter(name: str) -> Callable[[Any], None]:
            return stage.action(lambda value: put(settings.with_value(name, value)))

        label, names = section.capitalize(), {k: part.name_of(k) for k, part in kinds.items()}
        rows = [field(label, select(place + label, settings.kind, names, stage.action(set_kind)))]
        groups: dict[str, dict[str, Any]] = {}
        for name, definition in settings.parameters().items():
            if name != "kind":
                value = getattr(settings, name)
                control = _parameter(place, name, definition, value, setter(name))
                # An option stays folded away, unless a lesson is about it.
                if definition.group and name not in in_lesson:
                    groups.setdefault(definition.group, {})[name] = control
                else:
                    rows.append(control)
        if groups:
            rows.append(_fold(section, groups, settings.to_table()))
        # A lesson's own text explains its rule.
        description = "" if section == "rule" and stage.setup.lesson else settings.description
        if settings.warning:
            rows.append(tag("div", settings.warning, class_="ha-warning", role="alert"))
        elif description:
            rows.append(tag("div", description, class_="ha-hint"))
        return rows

    return tag(
        "div",
        place and tag("h3", place, style=f"color: {SIDE_COLOURS[number]}"),
        *controls("rule"),
        *controls("arrivals"),
        class_="ha-group",
    )


def _fold(section: str, groups: dict[str, dict[str, Any]], table: dict[str, Any]) -> Any:
    """The options' controls, by group and name. Those that are set stand in the table."""
    first, *others = groups
    label = "Beyond the paper" if section == "rule" else first + " and more" * bool(others)
    chosen = sum(name in table for group in groups.values() for name in group)
    contents = (
        tag("div", tag("h3", title), *group.values(), class_="ha-group")
        for title, group in groups.items()
    )
    summary = tag("summary", label + f" ({chosen} set)" * bool(chosen))
    return tag("details", summary, *contents, class_="ha-fold")


def _parameter(
    place: str, name: str, definition: Parameter, value: Any, put: Callable[[Any], None]
) -> Any:
    hint = f"{name} is {definition.meaning}."
    if definition.is_list:
        shown = ", ".join(map(spelt, value or ()))
        controls = [list_box(place + name, shown, lambda text: put(parsed_list(text)))]
    elif definition.flag or definition.choices:
        choices = {choice: choice for choice in definition.choices} or {
            "True": "on",
            "False": "off",
        }
        controls = [select(place + name, str(value), choices, lambda text: put(parsed(text)))]
    else:
        stops = _stops(definition, value)
        shown = words.number(value).replace(",", "") if isinstance(value, float) else spelt(value)
        controls = [
            slider(
                f"{place}{name} slider",
                stops.index(value),
                len(stops) - 1,
                lambda at: put(stops[at]),
            ),
            number_box(place + name, shown, lambda text: put(parsed(text.replace(",", ".")))),
        ]
    return field(
        name, *controls, hint=hint, class_="ha-option" if len(name) > 11 else "ha-parameter"
    )


def _stops(definition: Parameter, value: float | None) -> list[float | None]:
    """A parameter that may be left unset has that as its first stop."""
    is_duration = definition.default is None and definition.positive
    sizes = _DURATIONS if is_duration else _WHOLE_STOPS if definition.whole else _STOPS
    signed = {sign * size for size in sizes for sign in (1, -1)}
    stops = {stop for stop in signed if definition.minimum <= stop <= definition.maximum}
    stops = (stops - {0} if definition.positive else stops) | ({value} - {None})
    return [*[None] * (definition.default is None), *sorted(stops)]


def _with_rival(side: Side | Recording) -> tuple[Side | Recording, Side]:
    if isinstance(side, Recording):
        return side, Side()
    return side, replace(side, rule=side.rule.counterpart)
