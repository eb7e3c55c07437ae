"""Plain HTML controls that scale with the page. Text given to them is never read as markup."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import ipyvue
import pandas as pd
import solara
import traitlets

from hyperagents.app.state.stage import Stage

Value = TypeVar("Value")


def tag(name: str, *children: Any, class_: str = "", **attributes: Any) -> Any:
    attributes = {key.replace("_", "-"): value for key, value in attributes.items()}
    shown = [child for child in children if child not in (None, False, "")]
    return _widget_class(name).element(
        tag=name, children=shown, class_=class_, attributes=attributes
    )


@functools.cache
def _widget_class(name: str) -> Any:
    """A class for each tag. A reused widget would keep its old tag in the browser."""
    return type(name, (ipyvue.Html,), {})


def table(rows: pd.DataFrame) -> Any:
    head = tag("tr", *(tag("th", str(name)) for name in rows))
    body = (tag("tr", *(tag("td", str(cell)) for cell in row)) for row in rows.to_numpy(object))
    return tag("div", tag("table", head, *body), class_="ha-table")


def use_watched(stage: Stage, read: Callable[[], Value]) -> Value:
    """Render again whenever `read` gives something else."""
    _, set_value = solara.use_state(read())
    solara.use_effect(lambda: stage.watch(lambda: set_value(read())), [stage])
    return read()


@solara.component
def Button(
    label: str, on_click: Callable[[], object], hint: str = "", class_: str = "", **attributes: Any
) -> Any:
    button = tag("button", label, class_=f"ha-button {class_}", title=hint, **attributes)
    solara.v.use_event(button, "click", lambda *_: on_click())
    return button


class _Field(ipyvue.VueTemplate):
    """A form element that shows Python's value and reports the user's."""

    value: Any = traitlets.Any().tag(sync=True)
    label: Any = traitlets.Unicode().tag(sync=True)
    options: Any = traitlets.List().tag(sync=True)
    answers: Any = traitlets.Int().tag(sync=True)
    entered: Any = traitlets.Callable()

    def vue_enter(self, value: Any) -> None:
        self.entered(value)
        self.answers += 1


class _Select(_Field):
    """Once an entry is answered it shows Python's value again, as the entry may be refused.

    After a click it lets go of the focus, so that Space plays. With keys it keeps the focus.
    """

    template: Any = traitlets.Unicode("""
        <template>
          <select :value="chosen === null ? value : chosen" :aria-label="label"
                  @change="submit($event.target)"
                  @pointerdown="isByPointer = true" @keydown="isByPointer = false">
            <option v-for="[choice, text] in options" :key="choice" :value="choice"
                    :selected="choice === (chosen === null ? value : chosen)">{{ text }}</option>
          </select>
        </template>
        <script>
        module.exports = {
          data: () => ({ chosen: null, waiting: 0, isByPointer: false }),
          watch: {
            answers(now, before) {
              this.waiting = Math.max(0, this.waiting - (now - before));
              if (!this.waiting) this.chosen = null;
            },
          },
          methods: {
            submit(select) {
              this.chosen = select.value;
              this.waiting++;
              this.enter(select.value);
              if (this.isByPointer) select.blur();
            },
          },
        };
        </script>""").tag(sync=True)


class _Box(_Field):
    """While it has the focus it keeps what is typed, though a playing run changes its value."""

    template: Any = traitlets.Unicode("""
        <template>
          <input class="ha-box" :class="options[0]" :inputmode="options[1]" spellcheck="false"
                 :placeholder="options[2]" :aria-label="label"
                 :value="typed === null ? value : typed"
                 @input="typed = $event.target.value" @keydown.enter="$event.target.blur()"
                 @blur="submit()">
        </template>
        <script>
        module.exports = {
          data: () => ({ typed: null }),
          methods: {
            submit() {
              if (this.typed !== null && this.typed !== this.value) this.enter(this.typed);
              this.typed = null;
            },
          },
        };
        </script>""").tag(sync=True)


def select(
    label: str, value: str, options: Mapping[str, str], on_value: Callable[[str], object]
) -> Any:
    return _Select.element(
        label=label, value=value, options=[list(o) for o in options.items()], entered=on_value
    )


def number_box(label: str, text: str, on_text: Callable[[str], object]) -> Any:
    options = ["ha-number", "decimal", ""]
    return _Box.element(label=label, value=text, options=options, entered=on_text)


def text_box(label: str, text: str, on_text: Callable[[str], object], example: str = "") -> Any:
    options = ["ha-text", "text", example and f"such as {example}"]
    return _Box.element(label=label, value=text, options=options, entered=on_text)


class _Slider(_Field):
    """It follows the hand while held, and reports at most a few times a second."""

    template: Any = traitlets.Unicode("""
        <template>
          <input type="range" min="0" :max="options[0]" :value="held === null ? value : held"
                 :aria-label="label" @input="slide(+$event.target.value)"
                 @change="release(+$event.target.value)" @pointerup="$event.target.blur()">
        </template>
        <script>
        module.exports = {
          data: () => ({ held: null, timer: null }),
          methods: {
            slide(place) {
              this.held = place;
              this.timer = this.timer || setTimeout(() => {
                this.timer = null;
                this.enter(this.held);
              }, 150);
            },
            release(place) {
              clearTimeout(this.timer);
              [this.timer, this.held, this.value] = [null, null, place];
              this.enter(place);
            },
          },
        };
        </script>""").tag(sync=True)


def slider(label: str, place: int, last: int, on_place: Callable[[int], object]) -> Any:
    return _Slider.element(label=label, value=place, options=[last], entered=on_place)


class _Upload(_Field):
    """A button that sends a file. One that is too large is sent without its contents."""

    template: Any = traitlets.Unicode("""
        <template>
          <label class="ha-button ha-upload" :title="value">{{ label }}
            <input type="file" :aria-label="label" @change="pick($event.target)">
          </label>
        </template>
        <script>
        module.exports = {
          methods: {
            async pick(input) {
              const file = input.files[0];
              if (!file) return;
              this.upload(file.name, file.size > this.options[0] ? [] : [await file.arrayBuffer()]);
              input.value = "";
            },
          },
        };
        </script>""").tag(sync=True)

    def vue_upload(self, name: str, buffers: Sequence[memoryview] = ()) -> None:
        self.entered(name, bytes(buffers[0]) if buffers else None)


def upload(
    label: str, hint: str, most_bytes: int, on_file: Callable[[str, bytes | None], object]
) -> Any:
    return _Upload.element(label=label, value=hint, options=[most_bytes], entered=on_file)


def fold(summary: str, *contents: Any, class_: str = "") -> Any:
    return tag("details", tag("summary", summary), *contents, class_=f"ha-fold {class_}")


def field(label: Any, *controls: Any, hint: str = "", class_: str = "") -> Any:
    return tag("div", tag("span", label), *controls, class_=f"ha-field {class_}", title=hint)


def dialog(title: str, on_close: Callable[[], object], contents: Sequence[Any], *tools: Any) -> Any:
    head = tag(
        "div",
        tag("h2", title),
        *tools,
        Button("Close", on_close, class_="ha-close"),
        class_="ha-row",
    )
    about = {"role": "dialog", "aria_label": title, "aria_modal": "true", "tabindex": "-1"}
    box = tag("div", head, *contents, class_="ha-dialog", **about)
    return tag("div", box, class_="ha-shade")
