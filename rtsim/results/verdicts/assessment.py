"""What one sample shows of a criterion, together with the runs that were aimed at its rare causes.

A share of jobs is split in two. The common part is counted, or estimated by tilting. Each rare cause adds at most its
footprint, which is the share of jobs that it can touch, or else what it was seen to do at a raised rate.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import Struct

from rtsim.results.cycles import Horizon
from rtsim.results.verdicts.boots import fewest_boots
from rtsim.results.verdicts.criteria import Breaches
from rtsim.results.verdicts.hazards import Hazard, Inventory, Path
from rtsim.results.verdicts.judgement import Method, Verdict
from rtsim.results.verdicts.proofs import can_drop
from rtsim.results.verdicts.regimes import Regime
from rtsim.results.wording import counted, format_count, format_span
from rtsim.scenario.units import SECOND
from rtsim.simulation.tilting.estimate import TiltedEstimate

# A cause that comes this often shows in the count, with its clusters.
_SEEN_OFTEN = 30
_FEWEST_JOBS = 200
_FEWEST_PLAYS = 4
_MANY_ROUNDS = 100
# A backlog is put down to overload unless a cause of over a tenth of the run's length had this chance of coming.
_PLAUSIBLE = 1e-3
# A tilted run covers a cause that it can aim at in this share of its windows.
_AIMED_AT = 0.05
_GROWTH_STEP = 1.25


@dataclass(frozen=True)
class Acceleration:
    """Runs in which one hazard came `factor` times as often, so that it disturbed `duty` of the time."""

    breaches: Breaches
    factor: float
    duty: float


class Contribution(Struct, frozen=True):
    """What one rare cause adds. `cluster` is the most that it adds each time, before dividing by the jobs."""

    hazard: Hazard
    cluster: float
    high: float
    value: float = 0
    low: float = 0
    acceleration: Acceleration | None = None
    paired: float = 0
    """The most of `value` that can be due to two at once, which the raised rate makes too likely."""


@dataclass(frozen=True)
class Shortfall:
    """Why the runs are too few or too short to show that a bound is met, and by what factor at least."""

    reason: str
    factor: float = 1


@dataclass(frozen=True, eq=False)
class Assessment:
    """Its figures are shares of jobs, or a mean in seconds. Where one job can break the bound: breaches a job."""

    regime: Regime
    breaches: Breaches
    inventory: Inventory
    accelerations: Mapping[Path, Acceleration]
    tilted: TiltedEstimate | None = None
    fewest_runs: int = 1

    @cached_property
    def verdict(self) -> Verdict:
        if self.is_overloaded or self.breaches.value == math.inf == self.low:
            return "missed"
        if self.breaches.value is None:
            return "undecided"
        if self.low > self.allowed:
            return "missed"
        return "met" if not self.shortfall and self.high <= self.allowed else "undecided"

    @cached_property
    def allowed(self) -> float:
        criterion = self.breaches.criterion
        return criterion.stated_limit if criterion.is_mean else self.breaches.allowed

    @cached_property
    def is_exact(self) -> bool:
        """Whether the run is the only one that its boot can have, and holds all that can happen in it."""
        sample = self.breaches.sample
        if sample.sampling.random_throughout or (
            sample.sampling.random and max(sample.replications, self.fewest_runs) > 1
        ):
            return False
        name, duration = self.breaches.series.name, sample.scenario.duration
        if self.regime.scripted or duration < sample.cycles.hyperperiod(name):
            return self.regime.scripted
        # Part of a round would count its breaches too often, or too seldom.
        rounds, part = divmod(duration, sample.cycles.period(name))
        is_counted = self.breaches.criterion.is_mean or self.breaches.shares.maybe.any()
        return not (part and rounds < _MANY_ROUNDS and is_counted and not self.breaches.criterion.over)

    @cached_property
    def is_overloaded(self) -> bool:
        """A backlog that grows for longer than any cycle or rare cause could make it."""
        scenario, series = self.breaches.sample.scenario, self.breaches.series
        if not series.overloaded or not self.horizon.is_covered_by(scenario):
            return False
        seconds = scenario.duration.seconds
        long_ones = (hazard for hazard in self.inventory.hazards if 10 * hazard.size / SECOND > seconds)
        return sum(hazard.rate for hazard in long_ones) * self.breaches.sample.seconds < _PLAUSIBLE

    @cached_property
    def horizon(self) -> Horizon:
        return Horizon() if self.regime.scripted else self.breaches.sample.cycles.horizon(self.breaches.series.name)

    @cached_property
    def shortfall(self) -> Shortfall | None:
        breaches, sample = self.breaches, self.breaches.sample
        if not self.horizon.is_covered_by(sample.scenario):
            span = format_span((self.horizon.duration + self.horizon.warmup) / SECOND)
            return Shortfall(
                f"it takes a run of {span} to cover {self.horizon.what}",
                self.horizon.duration / sample.scenario.duration,
            )
        if breaches.value is None:
            return Shortfall("no job could be judged")
        if None in breaches.figures:
            return Shortfall(f"{breaches.replicas.names[breaches.figures.index(None)]} has no job to judge by")
        if name := self._unsettled:
            return Shortfall(f"the runs are too short to show that {name} keeps up with its load")
        if self.is_exact:
            return None
        if sample.replications < (fewest := max(self.fewest_runs, _FEWEST_PLAYS if self.regime.scripted else 1)):
            return Shortfall(f"it takes {counted(fewest, 'run')} to rule out luck", fewest / sample.replications)
        if (jobs := breaches.job_rate * sample.seconds) < _FEWEST_JOBS:
            return Shortfall(f"{format_count(jobs)} jobs are too few", _FEWEST_JOBS / jobs)
        return None

    @cached_property
    def low(self) -> float:
        return max(self.counted_low, self._accelerated_low, self.tilted.low if self.tilted else 0)

    @cached_property
    def high(self) -> float:
        return min(self._counted_high[0], self._tilted_high)

    @cached_property
    def method(self) -> Method:
        if self.is_exact or self.is_overloaded or self.breaches.value is None:
            return "exact" if self.is_exact and not self.shortfall else "counting"
        if self.verdict == "missed":
            return (
                "counting"
                if self.counted_low > self.allowed
                else "acceleration"
                if self._accelerated_low > self.allowed
                else "tilting"
            )
        if self._tilted_high < self._counted_high[0]:
            return "tilting"
        return "acceleration" if any(part.acceleration for part in self.added) else "counting"

    @cached_property
    def value(self) -> float:
        common = self.tilted.value if self.tilted and self.method == "tilting" else self.counted_value
        rare = sum(part.value for part in (self.added if self.method == "tilting" else self.contributions))
        if rare and self.method != "tilting":
            # The count holds the rare causes too, as often as luck had it.
            common = 0 if self.counted_low < rare else max(0, common - rare)
        return min(max(common + rare, self.low), max(self.low, self.high))

    @cached_property
    def counted_value(self) -> float:
        breaches = self.breaches
        return breaches.value or 0 if breaches.criterion.is_mean else float(breaches.shares.values.max())

    @cached_property
    def counted_low(self) -> float:
        breaches, scenario = self.breaches, self.breaches.sample.scenario
        if breaches.value is None:
            return 0
        if breaches.criterion.over and (self.is_exact or self.regime.scripted):
            return math.inf if breaches.shares.surely[0] else 0
        if self.is_exact or (breaches.criterion.is_mean and breaches.value == math.inf):
            low = self.counted_value
        elif breaches.criterion.is_mean:
            low = max(0, *(mean - below / SECOND for mean, (below, _) in self._means))
        else:
            low = float(breaches.shares.lower(breaches.criterion.alpha).max())
        if scenario.warmup < self.horizon.warmup or self._is_settling:
            return 0
        # The rest of a cycle may hold no breach at all.
        return low * min(1, scenario.duration / max(1, self.horizon.duration))

    @cached_property
    def counted_high(self) -> float:
        """Of the common part alone."""
        return self._high_with(0)

    @cached_property
    def contributions(self) -> list[Contribution]:
        """Of the causes that the sample has not seen often, from the smallest."""
        return self._contributions(self.breaches.sample.seconds)

    @cached_property
    def added(self) -> list[Contribution]:
        """Those that the upper limit adds up. It takes the smaller ones for clusters of the common part."""
        if self._tilted_high < self._counted_high[0]:
            return self._beyond_tilting
        return self.contributions[self._counted_high[1] :]

    @property
    def unseen_cluster(self) -> float:
        covered = self._counted_high[1]
        return self.contributions[covered - 1].cluster if covered else 0

    def growth_to_meet(self, most: float, *, with_rare_causes: bool) -> float:
        """How many times the jobs would show a share to be met by counting alone. Infinite if over `most`."""
        breaches, parts = self.breaches, self.contributions if with_rare_causes else []

        def is_enough(growth: float) -> bool:
            shares, seconds = breaches.shares.continued(growth), growth * breaches.sample.seconds
            rare = [part for part in parts if part.hazard.rate * seconds < _SEEN_OFTEN]
            high, _ = _best_split(rare, lambda cluster: float(shares.upper(breaches.criterion.alpha, cluster).max()))
            return high <= self.allowed

        growths = [_GROWTH_STEP**power for power in range(1, 1 + int(math.log(max(1, most), _GROWTH_STEP)))]
        return [*growths, math.inf][bisect_left(growths, True, key=is_enough)]

    @cached_property
    def lacks_room(self) -> bool:
        """Whether only the room that it must leave for wake-ups is in the way."""
        breaches = self.breaches
        if not breaches.room or breaches.value is None or self.counted_value > self.allowed:
            return False
        near = replace(breaches.shares, surely=np.minimum(breaches.shares.maybe, breaches.shares.trials))
        return bool((near.values if self.is_exact else near.lower(breaches.criterion.alpha)).max() > self.allowed)

    @cached_property
    def _unsettled(self) -> str:
        """A queue that it waits for and that is not shown to be in its steady state."""
        sample, series = self.breaches.sample, self.breaches.series
        awaited = [series, *(sample.series[source.name] for source in sample.reach.awaited(series.name))]
        if self.regime.scripted:
            return next((queue.name for queue in awaited if queue.overloaded), "")
        others = len(awaited) - 1
        return next((own.name for own in awaited if not own.is_settled(1 if own is series else others)), "")

    @cached_property
    def _is_settling(self) -> bool:
        """Whether its breaches may all belong to a start that is unlike the rest."""
        breaches, series = self.breaches, self.breaches.series
        if self.regime.scripted or breaches.criterion.over or series.trend == "steady":
            return False
        windows = series.windows
        late = series.between(windows[len(windows) // 2].start, windows[-1].end)
        return (late.response.mean or math.inf) < (series.response.mean or 0)

    @cached_property
    def _means(self) -> list[tuple[float, tuple[float, float]]]:
        estimator = self.breaches.estimator
        return list(zip((tally.response.mean or 0 for tally in estimator.tallies), estimator.means(), strict=True))

    def _high_with(self, cluster: float) -> float:
        breaches = self.breaches
        if breaches.criterion.is_mean:
            high = max(mean + (0 if self.is_exact else above / SECOND) for mean, (_, above) in self._means)
            return high - math.log(breaches.criterion.alpha / 2) * cluster / float(breaches.shares.trials.mean())
        if self.is_exact:
            return float(replace(breaches.shares, surely=breaches.shares.maybe).values.max())
        if self._cannot_break:
            return 0
        if breaches.sample.sampling.set_up_by_chance and breaches.sample.replications > 1 and self.regime.drifts:
            cluster = max(cluster, float(breaches.shares.trials.max()) / breaches.sample.replications)
        return float(breaches.shares.upper(breaches.criterion.alpha, cluster).max())

    @cached_property
    def _cannot_break(self) -> bool:
        """Nothing can drop a job; or a script, which comes once, was played often enough without a breach."""
        breaches, sample = self.breaches, self.breaches.sample
        if breaches.shares.maybe.any():
            return False
        if not self.regime.covers_rare_causes:
            return sample.replications >= fewest_boots(breaches.criterion.confidence)
        is_static = all(run.cluster.static for run in sample.runs)
        return breaches.time_limits is None and is_static and not can_drop(sample.scenario, breaches.series.name)

    @cached_property
    def _counted_high(self) -> tuple[float, int]:
        return _best_split(self.contributions, self._high_with)

    @cached_property
    def _accelerated_low(self) -> float:
        """Each set of runs also holds the common part, which must not count once for each."""
        if not self.accelerations:
            return 0
        parts = [(part.low, part.acceleration.factor) for part in self.contributions if part.acceleration]
        return max(
            0, sum(max(0, low - self.counted_high / factor) for low, factor in parts), *(low for low, _ in parts)
        )

    @cached_property
    def _tilted_high(self) -> float:
        return self.tilted.high + sum(part.high for part in self._beyond_tilting) if self.tilted else math.inf

    @cached_property
    def _beyond_tilting(self) -> list[Contribution]:
        assert self.tilted
        window, longest = self.tilted.tilt.window / SECOND, self.tilted.tilt.longest_draw
        parts = self._contributions(self.tilted.tilt.windows * window)
        return [part for part in parts if part.hazard.size > longest / 2 or part.hazard.tilts * window < _AIMED_AT]

    def _contributions(self, seconds: float) -> list[Contribution]:
        if self.is_exact or not self.regime.covers_rare_causes or self._cannot_break:
            return []
        return [self._contribution(hazard) for hazard in self.inventory.hazards if hazard.rate * seconds < _SEEN_OFTEN]

    def _contribution(self, hazard: Hazard) -> Contribution:
        criterion, job_rate = self.breaches.criterion, self.breaches.job_rate
        disturbance = self.inventory.disturbance(hazard)
        cluster = 1 if criterion.over else 1 + disturbance * job_rate
        cluster *= disturbance / 2 if criterion.is_mean else 1
        footprint = hazard.rate * cluster / job_rate
        if not (self.accelerations and (run := self.accelerations.get(hazard.key))) or run.breaches.value is None:
            return Contribution(hazard, cluster, footprint)
        # The likelihood ratio of a stretch that holds one is at most exp(duty) / factor.
        shares, paired = run.breaches.shares, run.duty * footprint
        high = float(shares.upper(criterion.alpha, cluster).max()) * math.exp(run.duty) / run.factor
        low = max(0, float(shares.lower(criterion.alpha).max()) / run.factor - paired)
        value = float(shares.values.max()) / run.factor
        return Contribution(
            hazard, cluster, high if value > footprint else min(high, footprint), value, low, run, paired
        )


def _best_split(parts: Sequence[Contribution], high_with: Callable[[float], float]) -> tuple[float, int]:
    """The least upper limit of the ways to split rare causes by size, and how many of them it takes for clusters."""
    added = np.append(np.cumsum([part.high for part in reversed(parts)])[::-1], 0)
    last_in_octave = {math.floor(math.log2(part.cluster)): index for index, part in enumerate(parts, 1)}
    best = math.inf, 0
    for index in (0, *last_in_octave.values()):
        # A larger cluster only raises the limit of the common part.
        if (common := high_with(parts[index - 1].cluster if index else 0)) > best[0]:
            break
        best = min(best, (float(common + added[index]), index))
    return best
