"""How a scenario is to be run and judged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypeAlias, TypedDict

from rtsim.scenario import InputError
from rtsim.simulation.run import Script

PolicyLike: TypeAlias = object
"""A policy's name, file or profile, or a user's class, object or function. None keeps the scenario's."""

MOST_REPLICATIONS = 100_000


class Policies(TypedDict):
    placement: PolicyLike
    balancer: PolicyLike
    scripts: Sequence[Script]
    scheduling_class: PolicyLike


@dataclass(frozen=True)
class RunOptions:
    """`placement` and `balancer` replace the scenario's.

    `replications` are the runs that the tables describe; one by default. `max_replications` lets the verdicts spend as
    much as that many runs cost, if that is more than `effort` gives them.
    """

    replications: int | None = None
    placement: PolicyLike = None
    balancer: PolicyLike = None
    scripts: Sequence[Script] = ()
    max_replications: int | None = None
    effort: float = 1
    """Multiplies the budget of events that the verdicts may spend. With 0 only the stated runs are made."""
    stop_at_miss: bool = False
    boots: int | None = None
    """How many boots a verdict draws where they differ, in place of enough to be safe. For a search's candidates."""
    scheduling_class: PolicyLike = None
    first_replication: int = 0
    patience: float = math.inf
    """A verdict stays undecided once `met` is foreseen to take more than this effort. For a search's candidates."""
    effort_for_each: bool = False
    """Whether each objective has the whole effort. For a search's candidates."""

    def __post_init__(self) -> None:
        for name, count in (("replications", self.replications), ("max_replications", self.max_replications)):
            if count is not None and not (isinstance(count, Integral) and 1 <= count <= MOST_REPLICATIONS):
                raise InputError(f"{name} must be a whole number from 1 to {MOST_REPLICATIONS:,}, not {count!r}")
        if not (isinstance(self.effort, Real) and 0 <= self.effort < math.inf):
            raise InputError(f"effort must be a factor of 0 or more, like 10, not {self.effort!r}")
        if self.max_replications and self.max_replications < (self.replications or 1):
            raise InputError(f"max_replications is below the {self.replications} replications to start with")

    @property
    def policies(self) -> Policies:
        """All that a single run depends on, besides its scenario and its number."""
        return {
            "placement": self.placement,
            "balancer": self.balancer,
            "scripts": self.scripts,
            "scheduling_class": self.scheduling_class,
        }
