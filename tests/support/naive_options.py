"""The Roh–Goh rule with all its options, straight from the definitions, on plain sets."""

import math
import random

FITNESS = {
    "equal": lambda rng: 1.0,
    "uniform": lambda rng: rng.random(),
    "exponential": lambda rng: rng.expovariate(1),
    "lognormal": lambda rng: rng.lognormvariate(0, 1),
}


class NaiveGrowth:
    def __init__(self, kind, options, seed):
        self.rng, self.now = random.Random(seed), 0.0
        letters = {
            "copy_probability": kind[0] == "C",
            "node_alpha": kind[2] == "P",
            "hyperedge_alpha": kind[3] == "P",
        }
        self.options = {"keep_probability": 1, "node_step": 1, "hyperedge_step": 1} | letters
        self.options |= options
        self.facts = {"node": [], "hyperedge": []}  # birth, fitness and death of each
        self.nodes, self.hyperedges = set(), {}
        self.add_hyperedge({self.add_node(), self.add_node()})

    def happens(self, name):
        return self.rng.random() < self.options.get(f"{name}_probability", 0)

    def give_birth(self, side):
        lifetime = self.options.get(f"{side}_lifetime")
        death = self.now + self.rng.expovariate(1 / lifetime) if lifetime else math.inf
        fitness = FITNESS[self.options.get(f"{side}_fitness", "equal")](self.rng)
        self.facts[side].append((self.now, fitness, death))
        return len(self.facts[side]) - 1

    def add_node(self):
        self.nodes.add(node := self.give_birth("node"))
        return node

    def add_hyperedge(self, members):
        self.hyperedges[self.give_birth("hyperedge")] = members

    def degree(self, node):
        return sum(node in members for members in self.hyperedges.values())

    def choose(self, side, items):
        alpha, offset, ageing = (
            self.options.get(f"{side}_{n}", 0) for n in ("alpha", "offset", "ageing")
        )
        log_weights = {}
        for item in sorted(items):
            born, fitness, _ = self.facts[side][item]
            count = self.degree(item) if side == "node" else len(self.hyperedges[item])
            if strength := fitness * (count + offset) ** alpha:
                log_weights[item] = math.log(strength) - ageing * (self.now - born)
        if not log_weights:
            return None
        top = max(log_weights.values())
        weights = [math.exp(value - top) for value in log_weights.values()]
        return self.rng.choices(list(log_weights), weights)[0]

    def pass_time(self, time):
        self.now = time
        self.nodes = {node for node in self.nodes if self.facts["node"][node][2] > time}
        self.hyperedges = {
            hyperedge: members & self.nodes
            for hyperedge, members in self.hyperedges.items()
            if self.facts["hyperedge"][hyperedge][2] > time and members & self.nodes
        }

    def arrive(self, time):
        self.pass_time(time)
        node = self.choose("node", self.nodes) if self.options["node_step"] else None
        hyperedge = None
        if node is not None and self.happens("overlap"):
            own = [h for h, members in self.hyperedges.items() if node in members]
            hyperedge = self.choose("hyperedge", own)
        if hyperedge is None and self.options["hyperedge_step"]:
            hyperedge = self.choose("hyperedge", self.hyperedges)
        newcomer = self.add_node()
        if node is not None:
            self.add_hyperedge({node, newcomer})
        if hyperedge is not None and self.happens("copy"):
            kept = {member for member in self.hyperedges[hyperedge] if self.happens("keep")}
            self.add_hyperedge(kept | {newcomer})
        elif hyperedge is not None:
            self.hyperedges[hyperedge].add(newcomer)
        elif node is None:
            self.add_hyperedge({newcomer})
        for local_event in (self.join, self.leave, self.fuse, self.split):
            if self.happens(local_event.__name__) and self.hyperedges:
                local_event()

    def join(self):
        node, hyperedge = self.choose("node", self.nodes), self.choose("hyperedge", self.hyperedges)
        if node is not None and hyperedge is not None:
            self.hyperedges[hyperedge].add(node)

    def leave(self):
        memberships = [(h, node) for h, members in self.hyperedges.items() for node in members]
        hyperedge, node = self.rng.choice(memberships)
        self.hyperedges[hyperedge].remove(node)
        if not self.hyperedges[hyperedge]:
            del self.hyperedges[hyperedge]

    def fuse(self):
        if len(self.hyperedges) > 1:
            older, younger = sorted(self.rng.sample(list(self.hyperedges), 2))
            self.hyperedges[older] |= self.hyperedges.pop(younger)

    def split(self):
        members = self.hyperedges[self.rng.choice(list(self.hyperedges))]
        moving = {node for node in members if self.rng.random() < 0.5}
        if moving and moving != members:
            members -= moving
            self.add_hyperedge(moving)
