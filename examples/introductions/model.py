"""A new growth rule: a host introduces the newcomer to some friends, and they form a group.

Nobody looks at degrees. Hubs arise all the same, because they are many people's friends.
"""

from agents import Person

import hyperagents as ha


def introduce(event):
    host = event.choose_node()
    guests = [event.choose(host.neighbours) for _ in range(event.model.invitations)]
    event.add_hyperedge([event.newcomer, host, *guests])
    host.introductions += 1


class Introductions(ha.GrowthModel):
    def __init__(self, invitations=1, rng=1, compiled=False):
        rule = ha.CustomRule(add=[introduce], compiled=compiled)
        super().__init__(rule, rng=rng, node_class=Person)
        self.invitations = invitations
