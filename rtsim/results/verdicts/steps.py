"""Gathers evidence on one criterion in one boot, always by the step that narrows its interval most for its cost."""

import math
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from rtsim.results.sampling import fixed_gap
from rtsim.results.verdicts.assessment import Acceleration, Assessment, Contribution
from rtsim.results.verdicts.conclusion import is_settled
from rtsim.results.verdicts.criteria import Breaches, Criterion
from rtsim.results.verdicts.evidence import EVENTS_OF_UNIT_EFFORT, Evidence, Runs
from rtsim.results.verdicts.hazards import Hazard, Inventory
from rtsim.scenario.units import LONGEST_TIME, SECOND
from rtsim.simulation.tilting.estimate import Tilt

_GROWTH, _LEAST_GROWTH, _MOST_GROWTH = 4, 1.5, 16
# A raised hazard disturbs this share of the time at first, and comes so many times in its first run.
_DUTY, _OCCURRENCES = 0.05, 40
_LEAST_FACTOR = 8
_FIRST_WINDOWS, _FEWEST_WINDOWS = 3000, 1000
_TILT_BELOW = 1e-4
_MOST_TILTED_SOURCES = 40
# A step is worth taking if it can narrow the interval by this share of the limit, or of the whole interval.
_WORTHWHILE, _DISCOUNT = 0.05, 0.125
# A steady run that costs this much is joined by more like it, and not replaced by a longer one.
_LONG_RUN = 1_000_000
# Counting that cannot reach the limit may still find a miss, for this share of the budget.
_FOR_FUTILE_COUNTING = 1 / 32
# Nor can a raised rate then show that it is met. A cause too small to break it alone is tried for this share.
_FOR_SMALL_CAUSES = 1 / 256
# A forecast from fewer events than this share of the patience is too rough to give up on.
_BEFORE_GIVING_UP = 1 / 16
# A run that is sized by a forecast has this much to spare, and is at least so many times as long as the last.
_TO_SPARE, _LEAST_STEP = 1.3, 2


@dataclass(frozen=True)
class _Step:
    narrows: float
    cost: float
    take: Callable[[], Awaitable[object]]


def _towards(growth: float) -> float | None:
    """The next factor on the way to a foreseen growth. A longer run starts afresh, so the last step is the largest."""
    if growth == math.inf:
        return None
    factor = max(_LEAST_STEP, _TO_SPARE * growth)
    while factor > _MOST_GROWTH:
        factor /= _MOST_GROWTH / 2
    return factor


class Investigation:
    """`start` are the runs that it begins with: those of the boot to look into, unless `any_boot` will do."""

    def __init__(
        self, evidence: Evidence, criterion: Criterion, start: Runs, fewest_runs: int, *, any_boot: bool
    ) -> None:
        self._evidence, self._criterion, self._start, self._fewest_runs = evidence, criterion, start, fewest_runs
        self._boot, self._any_boot = start.boots[0], any_boot
        self._inventory = Inventory(evidence.regime.scenario, start.sample, criterion.of)
        # It is taken up again whenever the budget allows larger steps, mostly with the evidence that it had.
        self._last: Assessment | None = None
        self._breaches = cache(partial(Breaches, criterion))
        self._growths: dict[tuple[Assessment, bool], float] = {}

    async def conclude(self, *, while_beyond: bool) -> Assessment:
        """It stops when the verdict is settled, or when the budget allows no useful step.

        `while_beyond` only looks for a miss, and so also stops once the figure is within its limit.
        """
        while not is_settled(assessment := self._assessment()) and not self._is_hopeless(assessment):
            if while_beyond and assessment.breaches.value is not None and assessment.value <= assessment.allowed:
                break
            budget = self._evidence.budget
            steps = (step for step in self._steps(assessment) if step.cost <= budget.left)
            best = max(steps, key=lambda step: step.narrows / step.cost, default=None)
            if not (best and budget.affords(best.cost) and await best.take()):
                break
        return assessment

    def events_to_meet(self, assessment: Assessment) -> float:
        """About what it would cost to show that the bound is met. It is 0 where that cannot be foreseen."""
        # Rare causes that no budget could count are left to runs at a raised rate.
        cost = self._cost_to_meet(assessment, with_rare_causes=True)
        return cost if cost < math.inf else self._cost_to_meet(assessment, with_rare_causes=False)

    @property
    def counted(self) -> Runs:
        return self._evidence.runs.get(("counted", self._boot), self._start)

    def raised(self, hazard: Hazard) -> Runs:
        return self._evidence.runs["raised", self._boot, hazard.key]

    def _assessment(self) -> Assessment:
        evidence, criterion = self._evidence, self._criterion
        accelerations = {
            hazard.key: Acceleration(self._breaches(self.raised(hazard).sample), factor, self._duty(hazard, factor))
            for hazard in (self._inventory.hazards if evidence.factors else ())
            if (factor := evidence.factors.get((self._boot, hazard.key)))
        }
        breaches, tilted = self._breaches(self.counted.sample), evidence.tilts.get((self._boot, criterion))
        last = self._last
        if not (last and last.breaches is breaches and last.tilted is tilted and last.accelerations == accelerations):
            last = Assessment(evidence.regime, breaches, self._inventory, accelerations, tilted, self._fewest_runs)
        self._last = last
        return last

    def _is_foreseeable(self, assessment: Assessment) -> bool:
        """Whether it bounds a common share of random jobs, of which only too few have been counted."""
        is_steady = assessment.breaches.sample.sampling.random_throughout and not self._evidence.regime.scripted
        is_common = _TILT_BELOW < self._criterion.allowed_share < 1
        return is_steady and is_common and not (is_settled(assessment) or assessment.shortfall)

    def _growth_to_meet(self, assessment: Assessment, *, with_rare_causes: bool) -> float:
        if (key := (assessment, with_rare_causes)) not in self._growths:
            budget = max(self._evidence.budget.total, EVENTS_OF_UNIT_EFFORT)
            most = budget / self._evidence.cost_of_growing(self.counted, 1)
            self._growths[key] = assessment.growth_to_meet(most, with_rare_causes=with_rare_causes)
        return self._growths[key]

    def _cost_to_meet(self, assessment: Assessment, *, with_rare_causes: bool) -> float:
        if not self._is_foreseeable(assessment):
            return 0
        growth = self._growth_to_meet(assessment, with_rare_causes=with_rare_causes)
        return max(_LEAST_STEP, _TO_SPARE * growth) * self._evidence.cost_of_growing(self.counted, 1)

    def _is_hopeless(self, assessment: Assessment) -> bool:
        patience = self._evidence.budget.patience
        has_tried = self._evidence.cost_of_growing(self.counted, 1) > _BEFORE_GIVING_UP * patience
        return has_tried and self.events_to_meet(assessment) > patience

    def _duty(self, hazard: Hazard, factor: float) -> float:
        return factor * hazard.rate * self._inventory.disturbance(hazard)

    def _steps(self, assessment: Assessment) -> Iterator[_Step]:
        if assessment.breaches.value is None or assessment.is_exact:
            yield from self._counting(assessment, 1)
            return
        width = assessment.high - assessment.low

        def worth(narrowed: float) -> float:
            share = min(1, narrowed / assessment.allowed)
            return share if share > _WORTHWHILE or narrowed > _WORTHWHILE * width else 0

        # Where a rare cause alone seems to break the limit, more of the common part will not settle it.
        is_caused = sum(part.value for part in assessment.contributions) > assessment.allowed
        common = assessment.high - sum(part.high for part in assessment.added) - assessment.counted_low
        seconds = _GROWTH * assessment.breaches.sample.seconds
        countable = (
            part for part in assessment.added if part.hazard.rate * seconds >= 1 or not self._factor(part.hazard, _DUTY)
        )
        narrows = worth(common + sum(part.high - part.low for part in countable)) * (_DISCOUNT**2 if is_caused else 1)
        if assessment.shortfall or narrows:
            yield from self._counting(assessment, 1 if assessment.shortfall else narrows)
        if self._criterion.is_mean or not assessment.horizon.is_covered_by(assessment.breaches.sample.scenario):
            return
        if worth(common) and not assessment.shortfall:
            yield from self._tilting(assessment, worth(common) * (_DISCOUNT**2 if is_caused else 1))
        raising = list(self._raising(assessment, worth, is_caused=is_caused))
        # Many small causes are counted together for less than it takes to raise each in turn.
        if not (narrows and self._counts_for_less(assessment, sum(step.cost for step in raising))):
            yield from raising

    def _counts_for_less(self, assessment: Assessment, events: float) -> bool:
        cost = self._cost_to_meet(assessment, with_rare_causes=True) if events else math.inf
        return 0 < cost <= min(events, self._evidence.budget.left)

    def _raising(self, assessment: Assessment, worth: Callable[[float], float], *, is_caused: bool) -> Iterator[_Step]:
        parts = assessment.added if assessment.tilted else assessment.contributions
        is_searching = not assessment.tilted and self._is_beyond_counting(assessment)
        for part in (part for part in parts if worth(part.high - part.low)):
            # One that cannot break the limit by itself is more often settled by counting.
            is_likely = part.value if is_caused else part.high > assessment.allowed > assessment.counted_value
            is_small = is_searching and not part.value and part.hazard.size < (self._criterion.time_limit or 0)
            steps = self._accelerating(assessment, part, (1 if is_likely else _DISCOUNT) * worth(part.high - part.low))
            most = _FOR_SMALL_CAUSES * self._evidence.budget.total if is_small else math.inf
            yield from (step for step in steps if step.cost <= most)

    def _factor(self, hazard: Hazard, duty: float) -> float:
        """By which to raise its rate; 0 if it cannot be raised by enough to be worth it."""
        factor = hazard.attainable(duty / self._duty(hazard, 1))
        return factor if factor >= _LEAST_FACTOR else 0

    def _growth_needed(self, assessment: Assessment) -> float:
        """For the count to reach the limit, or to hold whole rounds where nothing is random."""
        sample, name = assessment.breaches.sample, self._criterion.of
        if sample.sampling.random_throughout or self._evidence.regime.scripted:
            return assessment.counted_high / assessment.allowed
        period, duration = sample.cycles.period(name), sample.scenario.duration
        least = max(sample.cycles.hyperperiod(name), assessment.horizon.duration, duration + 1)
        return -(-least // period) * period / duration / sample.replications

    def _is_beyond_counting(self, assessment: Assessment) -> bool:
        cost = self._evidence.cost_of_growing(self.counted, self._growth_needed(assessment))
        return cost > self._evidence.budget.left and not assessment.breaches.shares.surely.any()

    def _counting(self, assessment: Assessment, narrows: float) -> Iterator[_Step]:
        evidence, runs, breaches = self._evidence, self.counted, assessment.breaches
        sample, least = breaches.sample, assessment.shortfall.factor if assessment.shortfall else 1
        factor = least if evidence.regime.scripted and least > 1 else max(least, _GROWTH)
        if not assessment.shortfall and not self._criterion.is_mean:
            needed, is_futile = self._growth_needed(assessment), self._is_beyond_counting(assessment)
            if is_futile and evidence.cost_of_growing(runs, factor) > _FOR_FUTILE_COUNTING * evidence.budget.total:
                return
            if not is_futile and not breaches.shares.maybe.any():
                factor = max(factor, min(1.2 * needed, _MOST_GROWTH))
            if self._is_foreseeable(assessment):
                factor = _towards(self._growth_to_meet(assessment, with_rare_causes=True)) or factor
        if not (sample.sampling.random_throughout or evidence.regime.scripted):
            whole = self._growth_needed(assessment)
            factor = whole if least <= whole < _MOST_GROWTH * factor and breaches.value is not None else factor
        cost = evidence.cost(sample.scenario.end)
        if self._any_boot and cost > _LONG_RUN and sample.sampling.random_throughout and not assessment.shortfall:
            added = max(1, min(len(runs.boots), int(evidence.budget.left / cost)))
            yield _Step(narrows, added * cost, partial(evidence.add, ("counted", self._boot), runs, added))
            return
        factor = self._affordable(runs, factor, least)
        warmup = max(assessment.horizon.warmup, sample.scenario.warmup)
        grow = partial(evidence.grow, ("counted", self._boot), runs, factor, warmup)
        yield _Step(narrows, evidence.cost_of_growing(runs, factor) + evidence.cost(warmup), grow)

    def _affordable(self, runs: Runs, factor: float, least: float = 1) -> float:
        """The last step takes what is left."""
        budget, cost = self._evidence.budget, self._evidence.cost_of_growing(runs, factor)
        if cost == math.inf:
            return max(_LEAST_GROWTH, 0.9 * LONGEST_TIME / runs.sample.scenario.duration / len(runs.boots))
        return (
            max(least, _LEAST_GROWTH, 0.95 * factor * budget.left / cost)
            if budget.is_final and cost > budget.left
            else factor
        )

    def _accelerating(self, assessment: Assessment, part: Contribution, narrows: float) -> Iterator[_Step]:
        evidence, hazard, run = self._evidence, part.hazard, part.acceleration
        key, duty = ("raised", self._boot, hazard.key), _DUTY
        # What two at once can do hides what one does, until they are made rarer.
        if run and not (part.value and part.paired > part.value / _GROWTH and run.factor > _GROWTH * _LEAST_FACTOR):
            factor = self._affordable(self.raised(hazard), _GROWTH)
            yield _Step(
                narrows,
                evidence.cost_of_growing(self.raised(hazard), factor),
                partial(evidence.grow, key, self.raised(hazard), factor),
            )
            return
        duty = run.duty / _GROWTH if run else _DUTY
        if not (factor := self._factor(hazard, duty)):
            return
        seconds = _GROWTH * run.breaches.sample.seconds if run else _OCCURRENCES / (factor * hazard.rate)
        scenario = evidence.regime.scenario
        duration, count = (
            max(seconds * SECOND, assessment.horizon.duration, 100 * SECOND / assessment.breaches.job_rate),
            1,
        )
        if evidence.regime.scripted:
            duration, count = scenario.duration, max(4, math.ceil(duration / scenario.duration))

        async def take() -> Runs | None:
            raised = hazard.raised(factor)
            lasting = (
                raised if evidence.regime.scripted else evidence.lasting(raised, duration, assessment.horizon.warmup)
            )
            if found := await evidence.gather(key, lasting, range(self._boot, self._boot + count)):
                evidence.factors[self._boot, hazard.key] = factor
            return found

        if duration < LONGEST_TIME:
            yield _Step(
                narrows, evidence.cost(1.1 * duration + scenario.warmup + assessment.horizon.warmup, count), take
            )

    def _tilting(self, assessment: Assessment, narrows: float) -> Iterator[_Step]:
        evidence, criterion, breaches = self._evidence, self._criterion, assessment.breaches
        sample, last = breaches.sample, assessment.tilted
        sources = sample.reach.influences(criterion.of)
        if (
            evidence.regime.scripted
            or assessment.allowed > _TILT_BELOW
            or not (breaches.time_limits and sample.sampling.random_throughout and sample.fixed_placements)
            or len(sources) > _MOST_TILTED_SOURCES
            or (last and (last.high == math.inf or not last.hits))
        ):
            return
        source = sample.scenario.graph.series[criterion.of].source
        tilt = Tilt(
            criterion.of,
            (int(breaches.time_limits[0]), int(breaches.time_limits[1])),
            (1 + int(criterion.limit) if criterion.metric.unit == "number" else 1) if criterion.over else None,
            float(assessment.allowed),
            criterion.alpha,
            tuple(source.name for source in sources),
            self._unlike_nodes(),
            breaches.job_rate,
            int(fixed_gap(source.spec) or 0) or None,
            1 / (1 - self._inventory.load),
            _GROWTH * last.tilt.windows if last else _FIRST_WINDOWS,
        )
        if evidence.budget.is_final and (share := evidence.budget.left / evidence.cost_of_tilting(tilt)) < 1:
            fewest = round(_LEAST_GROWTH * last.tilt.windows) if last else _FEWEST_WINDOWS
            tilt = replace(tilt, windows=max(fewest, int(0.8 * share * tilt.windows)))
        if 4 * tilt.windows * (tilt.window + tilt.rest) < LONGEST_TIME:
            yield _Step(
                narrows,
                evidence.cost_of_tilting(tilt),
                partial(evidence.tilt, (self._boot, criterion), self._boot, tilt),
            )

    def _unlike_nodes(self) -> tuple[str, ...]:
        """Where only its own node can delay a replica, one node stands for all that have the same pods."""
        sample = self.counted.sample
        nodes = sorted(sample.reach.touched(self._criterion.of))
        if not sample.reach.is_local(self._criterion.of):
            return tuple(nodes)
        cluster, residents = sample.runs[0].cluster, {node: list[str]() for node in nodes}
        for pod, node in cluster.placement.items():
            residents.get(node, []).append(cluster.workloads[pod])
        return tuple({(sample.reach.machines[node].name, *sorted(residents[node])): node for node in nodes}.values())
