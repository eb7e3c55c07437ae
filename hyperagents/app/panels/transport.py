"""The bar that plays, steps and rewinds."""

import bisect
from typing import Any

import solara

from hyperagents.app.panels.controls import Button, number_box, select, slider, tag, use_watched
from hyperagents.app.state.player import SPEEDS
from hyperagents.app.state.setup import EVENT
from hyperagents.app.state.stage import Stage
from hyperagents.app.state.timeline_stops import timeline_stops
from hyperagents.app.state.values import spelt, typed
from hyperagents.scenes import words

_LONGEST_EVEN = 10_000  # events. A longer timeline gives each tenfold the same room.


@solara.component
def Transport(stage: Stage) -> Any:
    is_moving, speed, has_data = use_watched(
        stage, lambda: (stage.player.is_moving, stage.setup.view.speed, bool(stage.setup.recording))
    )
    speeds = {spelt(float(s)): f"{words.number(s)} a second" for s in sorted({*SPEEDS, speed})}
    act = stage.action
    set_speed = act(lambda text: stage.change_view(speed=float(text)))
    far = "To the end" if has_data else "To a million"
    explain = act(lambda: stage.player.explain(by_itself=True))
    return tag(
        "footer",
        Button("Pause" if is_moving else "Play", act(stage.toggle), "Space", "ha-main"),
        Button("Explain", explain, "One event, slowly", "ha-second"),
        Button("Back", act(lambda: stage.player.back()), "One event back (←)"),
        Button("Step", act(lambda: stage.player.step()), "One event on (→)"),
        Timeline(stage),
        select("Speed", spelt(speed), speeds, set_speed),
        Button(far, act(stage.fast_forward), "Fast-forward (f)", "ha-quiet"),
        Button("Reset", act(stage.reset), "Back to the start (r)", "ha-quiet"),
        class_="ha-bar",
    )


@solara.component
def Timeline(stage: Stage) -> Any:
    def read() -> tuple[int, int, str]:
        setup, player = stage.setup, stage.player
        planned = (setup.stop and setup.stop.events) or 0
        last = setup.recording.history.n_events if setup.recording else planned
        return player.event, max(last, player.furthest), setup.calendar.show(player.clock)

    event, last, clock = use_watched(stage, read)
    stops = timeline_stops(last, is_even=bool(stage.setup.recording) or last <= _LONGEST_EVEN)
    seek = stage.action(lambda place: stage.player.seek(stops[min(int(place), len(stops) - 1)]))
    line = slider("Timeline", bisect.bisect(stops, event) - 1, len(stops) - 1, seek)
    go_to = stage.action(lambda text: stage.player.seek(typed("Event", text, EVENT)))
    box = number_box("Event", f"{event:,}", go_to)
    clock_text = tag("span", clock, class_="ha-clock")
    return tag("div", line, tag("span", "Event"), box, clock_text, class_="ha-field ha-timeline")
