"""Parts that are written outside the package, beside the built-in ones and beside hawkesNet."""

import sys
from dataclasses import dataclass
from pathlib import Path

from timing import describe_machine, seconds

import hyperagents as ha
from hyperagents import parts

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "examples/cs_kernel"))
from cs_kernel import CSKernel  # noqa: E402


def own_m_pp(mark) -> ha.Rule:
    @mark
    def both_steps(log, indexes, state, rng):
        newcomer = parts.add_node(log)
        parts.link(log, parts.choose_node(log, indexes, rng.random()), newcomer)
        parts.add_incidence(log, parts.choose_hyperedge(log, indexes, rng.random()), newcomer)

    @dataclass(frozen=True)
    class Merging(ha.Rule):
        mechanism = parts.Mechanism([both_steps], room=(1, 1, 3))
        starting_hyperedges = ((0, 1),)
        growth_per_event = (1, 1, 3)

        def weight_law(self, kind):
            return parts.WeightLaw(alpha=1)

    return Merging()


def growing(rule: ha.Rule | str, events: int, arrivals: ha.Arrivals | None = None) -> float:
    return seconds(lambda: ha.GrowthModel(rule, arrivals, rng=1).grow(events))


def main() -> None:
    print(describe_machine("numba"), "\nWarm, building the model included\n")
    rules = {
        "built in": "M_PP",
        "one's own, marked jitable": own_m_pp(parts.jitable),
        "one's own, unmarked": own_m_pp(lambda step: step),
    }
    for name, rule in rules.items():
        print(f"1,000,000 events of M_PP, {name}: {growing(rule, 10**6):.3f} s")
    hawkes = ha.Hawkes(4.6, 0.7, 3.3)
    print(f"100,000 events of the CS kernel: {growing(CSKernel(), 10**5, hawkes):.2f} s")
    data = ha.read(ROOT / "tests/examples/hawkesnet_cs")
    print(f"Its fit to hawkesNet's example: {seconds(lambda: ha.fit(data, CSKernel)):.3f} s")
    print(f"With intervals: {seconds(lambda: ha.fit(data, CSKernel).intervals):.3f} s")


if __name__ == "__main__":
    main()
