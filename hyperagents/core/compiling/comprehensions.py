"""Keeping errors from being lost after a comprehension.

From Python 3.12 on, a comprehension lies in a hidden try block. Where it has an `if`, numba ends
that block too often, and then ignores every error of the functions that are called after it.
"""

import dis
from typing import Any

from numba.core import ir, ir_utils
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.unsafe import eh
from numba.core.untyped_passes import InlineClosureLikes

_GUARDS = (eh.mark_try_block, eh.end_try_block, eh.exception_check)


def has_try(code: Any) -> bool:
    """Whether a function's IR comes from code with a try or a with of its own."""
    return any(step.opname == "PUSH_EXC_INFO" for step in dis.get_instructions(code.func_id.code))


@register_pass(mutates_CFG=False, analysis_only=False)
class DropHiddenTries(FunctionPass):
    """A hidden try only passes its error on, as happens anyway without it."""

    _name = "hyperagents_drop_hidden_tries"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        if has_try(code):
            return False
        settings = [one for block in code.blocks.values() for one in block.find_insts(ir.Assign)]
        guards = {
            one.target.name
            for one in settings
            if isinstance(one.value, ir.Global) and any(one.value.value is g for g in _GUARDS)
        }
        for one in settings:
            is_call = isinstance(one.value, ir.Expr) and one.value.op == "call"
            if is_call and one.value.func.name in guards:
                one.value = ir.Const(False, one.loc)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return bool(guards)


class UsersCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(DropHiddenTries, InlineClosureLikes)
        passes.finalize()
        return [passes]
