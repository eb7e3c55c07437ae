"""Fitting a model to the page's data. In a process of its own, a long fit can be cancelled."""

import contextlib
import os
import pickle
import subprocess
import sys
from typing import NamedTuple

from hyperagents.app.state.background import in_background
from hyperagents.app.state.setup import Side
from hyperagents.core.history import History
from hyperagents.rules import Assembly


class Fitted(NamedTuple):
    side: Side | None
    note: str


def fit_side(data: History) -> Fitted:
    from hyperagents.inference.data.patterns import rules_for
    from hyperagents.inference.fit import fit

    try:
        if not (rules := rules_for(data)):
            raise ValueError("None of the rules grows data of this kind.")
        result = fit(data, rules[0])
    except ValueError as error:
        return Fitted(None, f"There is no fitted model. {error}")
    assert result.rule is not None
    assert result.arrivals is not None
    note = (
        "On the right grows a model that is fitted to them. Compare the charts to see how well it "
        "does. The command hyperagents fit gives intervals and verdicts."
    )
    if isinstance(result.rule, Assembly):
        note += f" {next(result.findings[-1].sentences())}"
    # The fit is on the data's own clock, and the page's starts with the data.
    side = Side(result.rule, result.arrivals.counted_from(data.start))
    return Fitted(side, note + " The fit did not converge." * (not result.converged))


class FitJob:
    def __init__(self, data: History) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self.outcome = in_background(lambda: self._exchange(data))

    def cancel(self) -> None:
        self._process.kill()

    def _exchange(self, data: History) -> Fitted:
        answer, errors = self._process.communicate(pickle.dumps(data))
        if self._process.returncode:
            cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
            return Fitted(None, f"There is no fitted model, as the fit stopped. {cause}")
        return pickle.loads(answer)


def _serve() -> None:
    with contextlib.redirect_stdout(sys.stderr):
        fitted = fit_side(pickle.load(sys.stdin.buffer))
    pickle.dump(fitted, sys.stdout.buffer)
