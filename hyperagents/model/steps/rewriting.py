"""The changes that a step's code needs before numba can type it.

numba can't pass on a function that uses its caller's variables, as most weights do. So the code of
each choice is written into the step, where the weight can be written in too.
"""

import inspect
from collections.abc import Callable
from typing import Any

from numba.core import ir, ir_utils
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.inline_closurecall import inline_closure_call
from numba.core.untyped_passes import InlineClosureLikes

from hyperagents.core.compiling.comprehensions import DropHiddenTries, has_try
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.model.steps.agent_interface import set_attribute
from hyperagents.model.steps.chooser import Chooser
from hyperagents.model.steps.choosing import choose_thinned, choose_weighed

_KINDS = {"choose_node": NODES, "choose_hyperedge": HYPEREDGES}


def _choose_evenly(event: Any, items: Any) -> Any:
    candidates = event._old(items)
    return event._pick(candidates, len(candidates))


def _choose_unweighed(event: Any, kind: int, preferential: bool, by: str | None) -> Any:
    return event._propose(kind, preferential, by)


@register_pass(mutates_CFG=True, analysis_only=False)
class _RewriteStep(FunctionPass):
    _name = "hyperagents_rewrite_step"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        if has_try(state.func_ir):  # it would also catch the signal that an event needs room
            raise TypingError("A compiled step can't use try or with.", loc=state.func_ir.loc)
        while _write_in_one_choice(state.func_ir):
            InlineClosureLikes().run_pass(state)
        for block in state.func_ir.blocks.values():
            block.body = [new for old in block.body for new in _checked_setting(old, block.scope)]
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


class StepCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_RewriteStep, InlineClosureLikes)
        passes.add_pass_after(DropHiddenTries, _RewriteStep)
        passes.finalize()
        return [passes]


def _write_in_one_choice(code: Any) -> bool:
    code._definitions = ir_utils.build_definitions(code.blocks)
    for block in code.blocks.values():
        for place, statement in enumerate(block.body):
            call = getattr(statement, "value", None)
            if not (isinstance(call, ir.Expr) and call.op == "call"):
                continue
            method = ir_utils.guard(ir_utils.get_definition, code, call.func)
            if getattr(method, "op", "") != "getattr" or method.attr not in ("choose", *_KINDS):
                continue
            function, values = _choice(code, method, call)
            before: list[Any] = []
            call.args = [_variable(value, before, block.scope, call.loc) for value in values]
            call.kws = ()
            block.body[place:place] = before
            # Nothing else uses the method, and the compiled event has none of that name.
            method.attr = "number"
            code._definitions = ir_utils.build_definitions(code.blocks)
            inline_closure_call(code, function.__globals__, block, place + len(before), function)
            code._definitions = ir_utils.build_definitions(code.blocks)
            return True
    return False


def _choice(code: Any, method: Any, call: Any) -> tuple[Callable[..., Any], list[Any]]:
    """The function that makes a choice, and its arguments."""
    signature = inspect.signature(getattr(Chooser, method.attr))
    try:
        bound = signature.bind(method.value, *call.args, **dict(call.kws))
    except TypeError as error:
        raise TypingError(f"{method.attr}: {error}.", loc=call.loc) from None
    bound.apply_defaults()
    event, *values = bound.arguments.values()
    weight = bound.arguments["weight"]
    given = weight and ir_utils.guard(ir_utils.get_definition, code, weight)
    has_weight = weight is not None and not (isinstance(given, ir.Const) and given.value is None)
    if method.attr == "choose":
        return (
            (choose_weighed, [event, *values])
            if has_weight
            else (_choose_evenly, [event, values[0]])
        )
    values = [event, _KINDS[method.attr], *values]
    return (choose_thinned, values) if has_weight else (_choose_unweighed, values[:4])


def _variable(value: Any, statements: list[Any], scope: Any, place: Any) -> Any:
    """A variable that holds a value. Its assignment is added to the statements."""
    if isinstance(value, ir.Var):
        return value
    if callable(value):
        value = ir.Global(value.__name__, value, place)
    elif not isinstance(value, ir.Expr):
        value = ir.Const(value, place)
    variable = ir.Var(scope, ir_utils.mk_unique_var("$step"), place)
    statements.append(ir.Assign(value, variable, place))
    return variable


def _checked_setting(statement: Any, scope: Any) -> list[Any]:
    if not isinstance(statement, ir.SetAttr):
        return [statement]
    statements: list[Any] = []
    values = set_attribute, statement.target, statement.attr, statement.value
    function, *arguments = (_variable(one, statements, scope, statement.loc) for one in values)
    _variable(
        ir.Expr.call(function, arguments, (), statement.loc), statements, scope, statement.loc
    )
    return statements
