"""The default data collector: the totals after each Mesa step, read from the log when asked."""

from array import array

import mesa
import numpy as np

from hyperagents.core.log import ENDINGS, HYPEREDGES, INCIDENCES, NODES
from hyperagents.model.engine import Engine
from hyperagents.model.mesa_bridge import filled_collector


class StepTotals:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._events, self._endings, self._times = array("q"), array("q"), array("d")
        self._filled: tuple[int, mesa.DataCollector] | None = None
        self.note()

    def note(self) -> None:
        """Mark where the logs stand. A real collector would take longer than the step."""
        engine = self._engine
        self._events.append(engine.events)
        self._endings.append(engine.log.endings.counts.item(ENDINGS))
        self._times.append(engine.time)

    def collector(self) -> mesa.DataCollector:
        steps, log = len(self._events), self._engine.log
        if self._filled is None or self._filled[0] != steps:
            events, endings = np.array(self._events), np.array(self._endings)
            columns = {"event": events, "time": np.maximum(self._times, log.times[events])}
            for name, kind in (
                ("nodes", NODES),
                ("hyperedges", HYPEREDGES),
                ("incidences", INCIDENCES),
            ):
                ended = np.append(0, np.cumsum(log.endings.kind[: endings[-1]] == kind))
                columns[name] = getattr(log, f"{name}_after")[events] - ended[endings]
            rows = {name: column.tolist() for name, column in columns.items()}
            self._filled = steps, filled_collector(rows, steps)
        return self._filled[1]
