"""Rules with steps written in plain Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from hyperagents.core.parameters import check_keys, show
from hyperagents.rules.base import Rule
from hyperagents.rules.roh_goh import RohGoh

Step = Callable[..., None]
_BARE = RohGoh("M_RR")


@dataclass(frozen=True)
class CustomRule(Rule):
    """A rule with steps of your own. Each is a function of one `Event`.

    Parameters
    ----------
    base
        The rule to change, or the name of a Roh–Goh model. Without one, growth starts from two
        nodes in one hyperedge, each event adds a newcomer, and your steps do the rest.
    add
        Steps to apply after those of the base.
    replace
        Steps to apply in place of the base's, by the names in `base.steps`. None leaves one out.

    Examples
    --------
    >>> def befriend_two(event):
    ...     event.add_hyperedge([event.newcomer, event.choose_node(), event.choose_node()])
    >>> list(CustomRule("M_PP", add=[befriend_two], replace={"node_based": None}).steps)
    ['hyperedge_based', 'befriend_two']
    """

    kind, title = "custom", "Custom rule"
    base: Rule | str | None = None
    _: KW_ONLY
    add: Sequence[Step] = ()
    replace: Mapping[str, Step | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.base, str):
            object.__setattr__(self, "base", RohGoh(self.base))
        if not isinstance(self.base, Rule | None):
            raise ValueError(f"base = {show(self.base)} is not a rule. Pass steps as add=[...].")
        object.__setattr__(self, "add", (self.add,) if callable(self.add) else tuple(self.add))
        object.__setattr__(self, "replace", dict(self.replace))
        check_keys(self.replace, self._base_steps, "replace")
        for step in (*self.add, *(step for step in self.replace.values() if step is not None)):
            if not callable(step):
                raise ValueError(f"The step {show(step)} is not a function of an event.")

    @property
    def steps(self) -> Mapping[str, Step]:
        changed = {**self._base_steps, **self.replace}
        steps = {name: step for name, step in changed.items() if step is not None}
        for step in self.add:
            name = getattr(step, "__name__", type(step).__name__)
            steps[f"{name}_{len(steps) + 1}" if name in steps else name] = step
        return steps

    def to_table(self) -> dict[str, Any]:
        base = {"base": self._base.to_table()} if self.base else {}
        return {"kind": self.kind, **base, "steps": list(self.steps)}

    @property
    def underlying(self) -> Rule:
        return self._base.underlying

    @property
    def _base(self) -> Rule:
        """The rule that gives the starting hypergraph and opens each event."""
        return self.base if isinstance(self.base, Rule) else _BARE

    @property
    def _base_steps(self) -> Mapping[str, Step]:
        return self._base.steps if self.base else {}
