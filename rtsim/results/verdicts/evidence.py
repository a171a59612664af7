"""The runs that verdicts ask for, and the budget that they are paid from."""

import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field

from rtsim.results.sample import Sample
from rtsim.results.verdicts.regimes import Regime, endless, timed
from rtsim.scenario import Scenario
from rtsim.scenario.rates import job_rates
from rtsim.scenario.units import LONGEST_TIME, SECOND
from rtsim.simulation.run import Run
from rtsim.simulation.tilting.estimate import Tilt, TiltedEstimate

EVENTS_OF_UNIT_EFFORT = 150_000_000
"""Takes 10 to 25 CPU-seconds."""
# Setting a run up and recording it takes as long as so many events.
_EVENTS_OF_A_BOOT, _EVENTS_OF_A_THREAD, _EVENTS_OF_A_SERIES = 10_000, 1_200, 3_000
_EVENTS_OF_A_JOB, _EVENTS_OF_A_CONTROL_STEP = 2, 1_500
_FIRST_DURATION = 60 * SECOND
_WARMUP_SHARE = 0.05


@dataclass
class EventBudget:
    total: float
    patience: float = math.inf
    """An objective is left undecided once showing that it is met is foreseen to cost more."""
    for_each: bool = False
    """Whether each objective may spend the total. A survey, and runs that another has paid for, are then free."""
    largest_step: float = 0
    """It rises as the cheaper steps of all objectives are done."""
    payer: int = 0
    """The place of the objective that is being judged."""
    spent: defaultdict[int | None, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def left(self) -> float:
        return self.total - (self.spent[self.payer] if self.for_each else sum(self.spent.values()))

    def spend(self, events: float, *, for_all: bool = False) -> None:
        self.spent[None if for_all else self.payer] += events

    @property
    def is_final(self) -> bool:
        return self.largest_step >= self.total

    def affords(self, events: float) -> bool:
        return events <= min(self.left, self.largest_step)


@dataclass(frozen=True)
class Simulator:
    """The ways to get evidence: runs by their numbers, and a tilted run of one boot."""

    runs: Callable[[Scenario, Sequence[int]], Awaitable[list[Run]]]
    tilted: Callable[[Scenario, int, Tilt], Awaitable[TiltedEstimate]]


@dataclass(frozen=True)
class Runs:
    """A sample, with the number of each of its runs."""

    sample: Sample
    boots: Sequence[int]
    how: str = ""
    """How they differ from the stated runs, as in "at the peak load"."""
    tilted: TiltedEstimate | None = None
    """A tilted run of the first boot, if only that shows a breach."""


def boot_cost(scenario: Scenario) -> int:
    tasks = scenario.graph.tasks.values()
    # A pool's further workers cost little until they are needed.
    threads = sum(scenario.pod_count(task.workload) * task.spec.count * min(2, task.spec.workers) for task in tasks)
    return _EVENTS_OF_A_BOOT + _EVENTS_OF_A_THREAD * threads + _EVENTS_OF_A_SERIES * len(scenario.graph.series)


def cost_of(scenario: Scenario, runs: Sequence[Run]) -> int:
    return _events(runs) + len(runs) * boot_cost(scenario)


@dataclass
class Evidence:
    """All the runs of one regime. Objectives share them, each under a key that says what it is for."""

    regime: Regime
    stated: Sample
    budget: EventBudget
    simulator: Simulator | None
    runs: dict[Hashable, Runs] = field(default_factory=dict)
    factors: dict[Hashable, float] = field(default_factory=dict)
    """By which the rate of each hazard was raised."""
    tilts: dict[Hashable, TiltedEstimate] = field(default_factory=dict)
    survey_scenario: Scenario | None = None

    def __post_init__(self) -> None:
        scenario = self.regime.scenario
        self._boot_cost = boot_cost(scenario)
        self._event_rate = max(_event_rate(self.stated), _EVENTS_OF_A_JOB * sum(job_rates(scenario).values()) / SECOND)
        if scenario is self.stated.scenario:
            self.runs["first"] = Runs(self.stated, range(self.stated.replications))
            self._event_rate = _event_rate(self.stated)

    async def first(self) -> Runs | None:
        if "first" not in self.runs:
            scenario = self.regime.scenario
            short = scenario if self.regime.scripted else timed(scenario, min(scenario.duration, _FIRST_DURATION))
            if found := await self.gather("first", short, [0]):
                self._event_rate = _event_rate(found.sample)
        return self.runs.get("first")

    def cost(self, nanoseconds: float, boots: int = 1) -> float:
        return boots * (self._boot_cost + self._event_rate * nanoseconds)

    def lasting(self, scenario: Scenario, duration: float, warmup: float = 0) -> Scenario:
        """With a warm-up that grows with it."""
        return timed(scenario, duration, max(self.regime.scenario.warmup, warmup, _WARMUP_SHARE * duration))

    def cost_of_growing(self, runs: Runs, factor: float) -> float:
        scenario, count = runs.sample.scenario, len(runs.boots)
        if self.regime.scripted:
            return self.cost(scenario.end, round(count * factor) - count)
        duration = scenario.duration * count * factor
        return self.cost(self.lasting(scenario, duration).end) if duration < LONGEST_TIME else math.inf

    async def grow(self, key: Hashable, runs: Runs, factor: float, warmup: int = 0) -> Runs | None:
        """So many times the evidence: more runs of a script, or else one longer run."""
        scenario, count = runs.sample.scenario, len(runs.boots)
        if self.regime.scripted:
            return await self.add(key, runs, max(1, round(count * factor) - count))
        return await self.gather(
            key, self.lasting(scenario, scenario.duration * count * factor, warmup), runs.boots[:1]
        )

    async def add(self, key: Hashable, runs: Runs, count: int) -> Runs | None:
        self.runs[key] = runs
        return await self.gather(key, runs.sample.scenario, range(runs.boots[0], runs.boots[-1] + 1 + count))

    async def gather(
        self, key: Hashable, scenario: Scenario, boots: Sequence[int], *, for_all: bool = False
    ) -> Runs | None:
        """None if the budget does not allow it. Runs of the same scenario under this key are kept."""
        known = self.runs.get(key)
        kept = (
            dict(zip(known.boots, known.sample.runs, strict=True))
            if known and known.sample.scenario is scenario
            else {}
        )
        wanted = [boot for boot in boots if boot not in kept]
        if not self.simulator or not self.budget.affords(self.cost(scenario.end, len(wanted))):
            return None
        made = await self.simulator.runs(scenario, wanted)
        self.budget.spend(cost_of(scenario, made), for_all=for_all)
        kept.update(zip(wanted, made, strict=True))
        self.runs[key] = Runs(Sample(scenario, [kept[boot] for boot in boots]), boots)
        return self.runs[key]

    async def continued(self, runs: Runs, factor: float) -> Runs | None:
        """What follows in the same boots, for so many times as long."""
        scenario = runs.sample.scenario
        key = "continued", scenario.end, factor, *runs.boots
        later = timed(scenario, factor * scenario.duration, scenario.end)
        return self.runs.get(key) or await self.gather(key, later, runs.boots)

    async def survey(self, scenario: Scenario, count: int, key: str = "survey") -> Runs | None:
        """At least so many boots. The first replication is not among them, since its pods come in the stated order."""
        # A full survey shows its boots' placements too.
        for known in (self.runs.get("survey"), self.runs.get(key)):
            if known and len(known.boots) >= count:
                return known
        return await self.gather(key, known.sample.scenario if known else scenario, range(1, count + 1), for_all=True)

    def cost_of_tilting(self, tilt: Tilt) -> float:
        return self.cost(self.regime.scenario.warmup) + tilt.cost(self._event_rate)

    async def tilt(self, key: Hashable, boot: int, tilt: Tilt) -> TiltedEstimate:
        assert self.simulator
        self.tilts[key] = await self.simulator.tilted(endless(self.regime.scenario), boot, tilt)
        self.budget.spend(self.tilts[key].cost + self._boot_cost)
        return self.tilts[key]


def _event_rate(sample: Sample) -> float:
    """A nanosecond."""
    return _events(sample.runs) / (sample.replications * sample.scenario.end)


def _events(runs: Sequence[Run]) -> int:
    return sum(run.measurements.events + _EVENTS_OF_A_CONTROL_STEP * run.control_steps for run in runs)
