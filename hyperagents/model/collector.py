"""The data collector of a model that was given reporters."""

import copy
import warnings
from collections.abc import Collection, Mapping
from typing import Any

import mesa

from hyperagents.model.mesa_bridge import CollectedValues

Reporters = Mapping[Any, Any] | None

_UNCHANGING = (str, int, float, type(None))


class Collector(mesa.DataCollector):
    """Mesa's collector, made fit for two kinds of agents that refer to each other."""

    def __init__(
        self,
        of_model: Reporters,
        of_agents: Reporters,
        by_type: Reporters,
        classes: Mapping[type, type],
    ) -> None:
        """`classes` has the model's own class for each base. Mesa 3.5 matches exact types only."""

        def wrapped(reporters: Reporters, may_lack: bool) -> dict[str, _Reporter]:
            return {name: _Reporter(one, may_lack) for name, one in (reporters or {}).items()}

        of_all = wrapped(of_agents, may_lack=True)
        of_types: dict[type, dict[str, _Reporter]] = {}
        for kind, own in (by_type or {}).items():
            of_types.setdefault(classes.get(kind, kind), {}).update(wrapped(own, may_lack=False))
        self._classes = classes
        super().__init__(of_model, of_all, of_types)
        self._wrapped = [pair for own in (of_all, *of_types.values()) for pair in own.items()]
        self.model_vars = {name: CollectedValues() for name in of_model or ()}

    def get_agenttype_vars_dataframe(self, agent_type: type) -> Any:
        return super().get_agenttype_vars_dataframe(self._classes.get(agent_type, agent_type))

    def collect(self, model: Any) -> None:
        # Values are copied, and copying an agent among them would copy the whole model.
        model.population.keeps_agents_uncopied = True
        try:
            super().collect(model)
        finally:
            model.population.keeps_agents_uncopied = False
        for name, reporter in self._wrapped:
            if reporter.missing and not reporter.is_settled and model.n_nodes * model.n_hyperedges:
                reporter.is_settled = True
                problem = f"No agent has the attribute {reporter.missing!r} so far"
                warnings.warn(f"{problem}, so the reporter {name!r} gives None.", stacklevel=2)


class _Reporter:
    """Reads a value as it is now. If agents `may_lack` the attribute, those that do give None."""

    def __init__(self, reporter: Any, may_lack: bool) -> None:
        self._reporter, self._may_lack = reporter, may_lack or isinstance(reporter, str)
        self.missing: str | None = None
        self.is_settled = False  # some agent had the attribute, or the user has been told

    def __call__(self, agent: mesa.Agent) -> Any:
        try:
            value = self._read(agent)
        except AttributeError as error:
            if not self._may_lack or error.obj is not agent:
                raise
            self.missing = error.name
            return None
        self.is_settled = True
        if isinstance(value, _UNCHANGING):
            return value
        try:
            return copy.deepcopy(value, {id(agent.model): agent.model})
        except TypeError:  # such as a dict's keys
            return list(value) if isinstance(value, Collection) else value

    def _read(self, agent: mesa.Agent) -> Any:
        match self._reporter:
            case str(name):
                return getattr(agent, name)
            case [function, arguments]:
                return function(agent, *arguments)
        return self._reporter(agent)
