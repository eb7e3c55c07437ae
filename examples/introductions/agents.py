"""People who count the introductions that they make."""

import hyperagents as ha


class Person(ha.NodeAgent):
    introductions = ha.Attribute(0)
