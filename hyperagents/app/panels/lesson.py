"""The lesson: its text and question, the settings to try, and the answer."""

import functools
from typing import Any

import solara

from hyperagents.app.panels.controls import Button, fold, tag, use_watched
from hyperagents.app.state.setup import Lesson, Setup
from hyperagents.app.state.stage import Stage

_MOST_PARAGRAPHS = 30  # each is a widget, so any further ones run together
_WELCOME = Lesson(
    "",
    "Watch a hypergraph grow",
    "A hyperedge is a group of any number of nodes. Press Play, or Explain to follow one event, "
    "or pick a lesson. Click a node or hyperedge to inspect it.",
)


@solara.component
def LessonPanel(stage: Stage) -> Any:
    setup = use_watched(stage, lambda: stage.setup)
    lesson = setup.lesson or _WELCOME
    paragraphs = [*lesson.text.split("\n\n", _MOST_PARAGRAPHS), _about_fit(setup)]
    intro = tag(
        "div",
        tag("h2", lesson.title),
        *(tag("p", paragraph) for paragraph in paragraphs if paragraph),
        lesson.question and tag("p", lesson.question, class_="ha-question"),
        class_="ha-intro",
    )
    # The key folds the answer away again when the lesson changes.
    answer = lesson.answer and fold("Answer", tag("p", lesson.answer), class_="ha-answer").key(
        lesson.answer
    )
    task = lesson.task and tag("p", tag("b", "Try. "), lesson.task)
    return tag(
        "section",
        intro,
        tag("div", task, *_variants(stage, setup), answer, class_="ha-task"),
        class_="ha-lesson",
    )


def _variants(stage: Stage, setup: Setup) -> list[Any]:
    variants, shown = setup.lesson.variants if setup.lesson else (), setup.variant
    if not variants or (len(variants) == 1 and shown):
        return []
    buttons = (
        Button(
            variant.label,
            stage.action(functools.partial(stage.try_variant, variant)),
            class_="ha-variant",
            aria_pressed=str(variant is shown).lower(),
        )
        for variant in variants
    )
    warning = "You have changed the settings, so the lesson's text may no longer fit."
    return [
        not shown and tag("p", warning, class_="ha-hint"),
        tag("div", *buttons, class_="ha-variants", role="group", aria_label="Settings to try"),
    ]


def _about_fit(setup: Setup) -> str:
    if setup.fitted is None or setup.fitted in setup.sides:
        return setup.fit_note
    return "The model on the right is no longer the fitted one." * (len(setup.sides) > 1)
