"""Rules with steps that are functions of an `Event`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import FunctionType
from typing import Any

from hyperagents.core.compiling.frozen_code import plain_function
from hyperagents.core.parameters import Parameter, check_keys, choose, from_kind, show
from hyperagents.rules.base import Rule
from hyperagents.rules.roh_goh import RohGoh

Step = Callable[..., None]
_BARE = RohGoh("M_RR")


@dataclass(frozen=True)
class CustomRule(Rule):
    """A rule with steps of your own. Each is a function of one `Event`.

    To give it parameters, declare them in a subclass. Steps read them from `event.rule`.

    Parameters
    ----------
    base
        The rule to change, or its name, such as "C_PR". Without one, growth starts from two
        nodes in one hyperedge, each event adds a newcomer, and your steps do the rest.
    add
        Steps to apply after those of the base.
    replace
        Steps to apply in place of the base's, by the names in `base.steps`. None leaves one out.
    compiled
        Whether to compile the steps. A seed gives the same history either way.
    newcomer
        False leaves out what the base adds before any step: the newcomer, or the empty hyperedge
        of `Teams`. All the base's steps must then be replaced.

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
    compiled: bool = False
    newcomer: bool = True

    def __post_init__(self) -> None:
        from hyperagents.rules import RULES  # which lists this module's neighbours

        if isinstance(self.base, str):
            table = {"kind": choose("base", self.base, RULES)}
            object.__setattr__(self, "base", from_kind(RULES, table, "base"))
        for flag in ("compiled", "newcomer"):
            Parameter(flag=True).check(flag, getattr(self, flag))
        if not isinstance(self.base, Rule | None):
            raise ValueError(f"base = {show(self.base)} is not a rule. Pass steps as add=[...].")
        object.__setattr__(self, "add", (self.add,) if callable(self.add) else tuple(self.add))
        object.__setattr__(self, "replace", dict(self.replace))
        check_keys(self.replace, self._base_steps, "replace")
        for step in (*self.add, *(step for step in self.replace.values() if step is not None)):
            if not callable(step):
                raise ValueError(f"The step {show(step)} is not a function of an event.")
        own = self.underlying.mechanism.steps.values()
        if not self.opens_events and (kept := [n for n, s in self.steps.items() if s in own]):
            raise ValueError(
                f"With newcomer=False the base's step {kept[0]} has nothing to work on. Leave it "
                f"out with replace={{{kept[0]!r}: None}}."
            )
        for step in self.steps.values() if self.compiles_steps else ():
            if not isinstance(plain_function(step), FunctionType):
                raise ValueError(f"To be compiled, the step {show(step)} must be a plain function.")
        super().__post_init__()

    @property
    def opens_events(self) -> bool:
        return self.newcomer and self._base.opens_events

    @property
    def compiles_steps(self) -> bool:
        return self.compiled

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
        bare = {} if self.newcomer else {"newcomer": False}
        return {**super().to_table(), **base, "steps": list(self.steps), **bare}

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
